//===- Predictor.cpp - The cost model, without the ranks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Director.h"

#include <cinttypes>
#include <cstdio>

using namespace weft::rt;

static constexpr int64_t MostRanks = 4096;

namespace {
/// A job that takes every distributed region, with a node for each rank.
struct Forecast {
  explicit Forecast(int64_t Ranks) : Job{Ranks, false}, Book(Ranks) {}

  void add(const Plan *Planned) {
    if (!Planned)
      return;
    Bytes += Planned->Bytes;
    Seconds += Job.estimateTransfer(Planned->BusiestBytes,
                                    Planned->IsRecalled ? 0 : Planned->Runs);
    Book.commit(*Planned);
  }

  Cluster Job;
  Ledger Book;
  int64_t Bytes = 0;
  double Seconds = 0, SecondsAlone = 0;
};

class Predictor final : public Director {
public:
  bool run(WeftRankSite &Site, const WeftRankRun &Run,
           const FloatEnvironment &Mode) override {
    for (Forecast *Next : All) {
      Plan &Planned = Next->Book.planRun(Site, Run);
      Costs Own = Next->Job.estimate(Site, Run, Planned);
      Next->SecondsAlone += Own.Host;
      Next->Seconds += Own.Device;
      Next->add(&Planned);
    }
    writeBackDevice();
    runWhole(Site, Run, Mode);
    return HoldsData = true;
  }

  bool takeOver(int64_t, int64_t, int64_t, int64_t) override { return true; }

  void read(Range Bytes) override {
    for (Forecast *Next : All)
      Next->add(Next->Book.planRead(Bytes));
  }

  void overwrite(Range Bytes) override {
    for (Forecast *Next : All)
      Next->add(Next->Book.planOverwrite(Bytes));
  }

  void writeBack() override {
    read(AllMemory);
    for (Forecast *Next : All)
      Next->Book.reset();
    HoldsData = false;
  }

  void stop() override {
    for (const Forecast *Next : All)
      std::fprintf(stderr,
                   "weft: prediction: %" PRId64 " ranks move %" PRId64
                   " bytes and take %.0f us, against %.0f us on one\n",
                   Next->Job.Ranks, Next->Bytes, Next->Seconds * 1e6,
                   Next->SecondsAlone * 1e6);
  }

  Vector<Forecast *> All;
};
} // namespace

Director *weft::rt::createPredictor(const char *RankCounts) {
  auto *Made = create<Predictor>();
  for (const char *Next = RankCounts;;) {
    char *End = nullptr;
    int64_t Ranks = std::strtoll(Next, &End, 10);
    if (Ranks < 1 || Ranks > MostRanks || (*End != ',' && *End != '\0'))
      fatal("WEFT_PREDICT_RANKS=%s: give counts from 1 to %" PRId64
            ", as in 2,4,8",
            RankCounts, MostRanks);
    Made->All.push(create<Forecast>(Ranks));
    if (*End == '\0')
      return Made;
    Next = End + 1;
  }
}
