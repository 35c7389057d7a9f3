//===- MpiTransport.cpp - The transport, for either MPI -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Transport.h"

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>
#include <vector>

using namespace weft::rt;

namespace {
/// The program may replace operator new, with one that counts, or that its
/// constructors have yet to set up.
// NOLINTBEGIN(readability-identifier-naming): the standard fixes the names.
template <typename T> struct FromMalloc {
  using value_type = T;

  FromMalloc() = default;
  template <typename Other> FromMalloc(FromMalloc<Other> /*Alike*/) {}
  bool operator==(FromMalloc /*Other*/) const { return true; }
  bool operator!=(FromMalloc /*Other*/) const { return false; }

  static T *allocate(size_t Count) {
    void *Memory = std::calloc(Count, sizeof(T));
    if (!Memory) {
      std::fputs("weft: error: out of host memory for MPI\n", stderr);
      std::_Exit(EXIT_FAILURE);
    }
    return static_cast<T *>(Memory);
  }
  static void deallocate(T *Memory, size_t /*Count*/) {
    std::free(static_cast<void *>(Memory));
  }
};
// NOLINTEND(readability-identifier-naming)

template <typename T> using List = std::vector<T, FromMalloc<T>>;
template <typename Key, typename T>
using Map = std::map<Key, T, std::less<>, FromMalloc<std::pair<const Key, T>>>;

/// One direction of an MPI_Ialltoallw, which may read these until it completes.
struct Side {
  /// On a grid, Open MPI 4.1 looks at a type for each of six neighbours,
  /// however few ranks there are.
  explicit Side(int Ranks)
      : Counts(Ranks), Offsets(Ranks), Types(std::max(Ranks, 6), MPI_BYTE) {}

  List<int> Counts, Offsets;
  List<MPI_Datatype> Types;
};

struct State {
  int Ranks = 0;
  /// By shape, and by the axes that are kept.
  Map<std::pair<GridShape, int64_t>, MPI_Comm> Communicators;
  MPI_Comm Grid = MPI_COMM_NULL, Line = MPI_COMM_NULL;
  List<MPI_Request> Requests;
  List<MPI_Datatype> Types;
  std::deque<Side, FromMalloc<Side>> Sides;
  int64_t ReceivedBytes = 0;
};
} // namespace

/// Never destroyed, as the job ends after the program's own destructors.
static State *Job = nullptr;

/// Datatypes count from these. Open MPI takes MPI_BOTTOM on both sides of an
/// MPI_Ialltoallw for an exchange in place.
static char SendOrigin, ReceiveOrigin;

static MPI_Request *addRequest() {
  return &Job->Requests.emplace_back(MPI_REQUEST_NULL);
}

static char *getOrigin(const Message &Data) {
  return Data.IsIncoming ? &ReceiveOrigin : &SendOrigin;
}

static MPI_Datatype describe(const Message &Data) {
  MPI_Aint Origin = 0;
  MPI_Get_address(getOrigin(Data), &Origin);
  List<int> Lengths;
  List<MPI_Aint> Offsets;
  List<MPI_Datatype> Types(Data.PartCount, MPI_BYTE);
  for (int64_t I = 0; I < Data.PartCount; ++I) {
    const Subarray &Part = Data.Parts[I];
    MPI_Aint Address = 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    MPI_Get_address(reinterpret_cast<void *>(Part.Address), &Address);
    Offsets.push_back(Address - Origin);
    Lengths.push_back(Part.Count == 1 ? int(Part.Length) : 1);
    if (Part.Count == 1)
      continue;
    std::array<int, 2> Whole = {int(Part.Count), int(Part.Pitch)},
                       Taken = {int(Part.Count), int(Part.Length)}, Start = {};
    MPI_Type_create_subarray(2, Whole.data(), Taken.data(), Start.data(),
                             MPI_ORDER_C, MPI_BYTE, &Types[I]);
    Job->Types.push_back(Types[I]);
  }
  MPI_Datatype All = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(int(Types.size()), Lengths.data(), Offsets.data(),
                         Types.data(), &All);
  MPI_Type_commit(&All);
  Job->Types.push_back(All);
  int Bytes = 0;
  MPI_Type_size(All, &Bytes);
  Job->ReceivedBytes += Data.IsIncoming ? Bytes : 0;
  return All;
}

static void start(int64_t &Rank, int64_t &Ranks) {
  Job = new (FromMalloc<State>::allocate(1)) State;
  int Provided = 0, Own = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Own);
  MPI_Comm_size(MPI_COMM_WORLD, &Job->Ranks);
  Rank = Own;
  Ranks = Job->Ranks;
}

static void finish() {
  for (auto &[Key, Communicator] : Job->Communicators)
    MPI_Comm_free(&Communicator);
  MPI_Finalize();
}

static bool test() {
  int IsDone = 0;
  MPI_Testall(int(Job->Requests.size()), Job->Requests.data(), &IsDone,
              MPI_STATUSES_IGNORE);
  if (!IsDone)
    return false;
  for (MPI_Datatype &Type : Job->Types)
    MPI_Type_free(&Type);
  Job->Requests.clear();
  Job->Types.clear();
  Job->Sides.clear();
  return true;
}

static void sendTo(Channel Over, int64_t To, const void *Data, int64_t Bytes) {
  MPI_Isend(Data, int(Bytes), MPI_BYTE, int(To), int(Over), MPI_COMM_WORLD,
            addRequest());
}

static void receiveFrom(Channel Over, int64_t From, void *Data, int64_t Bytes) {
  MPI_Irecv(Data, int(Bytes), MPI_BYTE, int(From), int(Over), MPI_COMM_WORLD,
            addRequest());
}

static int64_t probeScript() {
  int HasArrived = 0, Bytes = -1;
  MPI_Status Envelope;
  MPI_Iprobe(0, int(Channel::Scripts), MPI_COMM_WORLD, &HasArrived, &Envelope);
  if (HasArrived)
    MPI_Get_count(&Envelope, MPI_BYTE, &Bytes);
  return Bytes;
}

static void spread(void *Data, int64_t Bytes) {
  MPI_Ibcast(Data, int(Bytes), MPI_BYTE, 0, MPI_COMM_WORLD, addRequest());
}

static void collect(const void *Own, void *All, int64_t Bytes) {
  MPI_Igather(Own, int(Bytes), MPI_BYTE, All, int(Bytes), MPI_BYTE, 0,
              MPI_COMM_WORLD, addRequest());
}

static void useGrid(const GridShape &Shape, int64_t Axes) {
  constexpr int Rank = std::tuple_size_v<GridShape>, All = (1 << Rank) - 1;
  std::array<int, Rank> Sizes = {}, Periodic = {}, Kept = {};
  for (int Axis = 0; Axis < Rank; ++Axis) {
    Sizes[Axis] = int(Shape[Axis]);
    Kept[Axis] = int(Axes >> Axis & 1);
  }
  auto [Grid, IsNewGrid] = Job->Communicators.try_emplace({Shape, All});
  if (IsNewGrid)
    MPI_Cart_create(MPI_COMM_WORLD, Rank, Sizes.data(), Periodic.data(),
                    /*reorder=*/0, &Grid->second);
  Job->Grid = Grid->second;
  if (Axes == 0)
    return;
  auto [Line, IsNewLine] = Job->Communicators.try_emplace({Shape, Axes});
  if (IsNewLine)
    MPI_Cart_sub(Job->Grid, Kept.data(), &Line->second);
  Job->Line = Line->second;
}

static void exchange(const Message *Messages, int64_t Count) {
  Side &Out = Job->Sides.emplace_back(Job->Ranks);
  Side &In = Job->Sides.emplace_back(Job->Ranks);
  for (const Message *Data = Messages; Data != Messages + Count; ++Data) {
    Side &Own = Data->IsIncoming ? In : Out;
    Own.Counts[Data->Peer] = 1;
    Own.Types[Data->Peer] = describe(*Data);
  }
  MPI_Ialltoallw(&SendOrigin, Out.Counts.data(), Out.Offsets.data(),
                 Out.Types.data(), &ReceiveOrigin, In.Counts.data(),
                 In.Offsets.data(), In.Types.data(), Job->Grid, addRequest());
}

static void broadcast(const Message &Data) {
  MPI_Ibcast(getOrigin(Data), 1, describe(Data), int(Data.Peer), Job->Line,
             addRequest());
}

static int64_t takeReceivedBytes() {
  return std::exchange(Job->ReceivedBytes, 0);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): the runtime finds it by name.
extern "C"
    [[gnu::visibility("default")]] const Transport weft_rt_transport_1 = {
        start,  finish,  test,    sendTo,   receiveFrom, probeScript,
        spread, collect, useGrid, exchange, broadcast,   takeReceivedBytes};
