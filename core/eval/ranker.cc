#include "core/eval/ranker.h"

namespace longtail {

absl::StatusOr<std::unique_ptr<Ranker>> MakeRanker(Spec& spec) {
  constexpr std::array kMakers = {MakePopular, MakeHistory, MakeBpr,
                                  MakeGbpr,    MakeEbprc,   MakeServedRanker};
  ASSIGN_OR_RETURN(const size_t kind, ParseName<size_t>("model", spec.name(), kRankerNames));
  std::unique_ptr<Ranker> ranker = kMakers[kind](spec);
  RETURN_IF_ERROR(spec.Finish());
  return ranker;
}

}  // namespace longtail
