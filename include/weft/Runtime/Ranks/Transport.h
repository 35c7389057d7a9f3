//===- Transport.h - What the runtime needs of MPI ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Open MPI and MPICH differ in their binary interfaces, so each gets a small
// library of its own, and libweft_rt links neither.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_TRANSPORT_H
#define WEFT_RUNTIME_RANKS_TRANSPORT_H

#include <array>
#include <cstdint>

namespace weft::rt {

/// The ranks along each axis of a process grid, which counts them row by row.
using GridShape = std::array<int64_t, 3>;

/// Count rows of Length bytes, Pitch apart. All three fit an int.
struct Subarray {
  int64_t Address, Length, Count, Pitch;
};

/// Less than 2 GiB, to or from one rank.
struct Message {
  int64_t Peer;
  bool IsIncoming;
  const Subarray *Parts;
  int64_t PartCount;
};

enum class Channel : uint8_t { Scripts, Scalars };

/// One thread calls these at a time. Those that move data only start to, and
/// their buffers are in use until Test returns true. A failure ends the job.
struct Transport {
  void (*Start)(int64_t &Rank, int64_t &Ranks);
  void (*Finish)();
  /// Whether all that has been started is complete.
  bool (*Test)();

  void (*Send)(Channel Over, int64_t To, const void *Data, int64_t Bytes);
  void (*Receive)(Channel Over, int64_t From, void *Data, int64_t Bytes);
  /// The bytes of the script that has arrived from rank 0, or -1.
  int64_t (*ProbeScript)();

  // All ranks call these in the same order.
  /// From rank 0, and to it.
  void (*Spread)(void *Data, int64_t Bytes);
  void (*Collect)(const void *Own, void *All, int64_t Bytes);
  /// Picks the grid for the calls below, and the axes, as bits, along which
  /// broadcasts run.
  void (*UseGrid)(const GridShape &Shape, int64_t Axes);
  void (*Exchange)(const Message *Messages, int64_t Count);
  /// Only the ranks that differ along those axes take part. The peer is the
  /// root's position among them.
  void (*Broadcast)(const Message &Data);

  /// What the last two have brought to this rank since the last call.
  int64_t (*TakeReceivedBytes)();
};

/// The name of a library's Transport. It changes with the layout.
inline constexpr const char *TransportSymbol = "weft_rt_transport_1";

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_TRANSPORT_H
