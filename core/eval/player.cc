#include "core/eval/player.h"

#include "core/engine/local_engine.h"
#include "core/eval/linear_players.h"
#include "core/eval/plain_players.h"
#include "core/eval/served_player.h"

namespace longtail {
namespace {

std::unique_ptr<Player> Make(Spec& spec, uint64_t seed, std::unique_ptr<Service> service) {
  const std::string& name = spec.name();
  if (IsServed(spec)) {
    return MakeServedPlayer(spec,
                            service ? std::move(service) : std::make_unique<LocalEngine>(seed));
  }
  if (name == "random" || name == "fixed" || name == "trending") return MakePlainPlayer(spec, seed);
  return name.starts_with("linucb-") ? MakeSharedPlayer(spec, seed) : MakePerArmPlayer(spec, seed);
}

}  // namespace

absl::StatusOr<std::vector<ItemIndex>> Player::Play(const Visit& visit) {
  ASSIGN_OR_RETURN(Plan plan, Propose(visit));
  RETURN_IF_ERROR(Show(visit, plan.list));
  return std::move(plan.list);
}

absl::StatusOr<std::unique_ptr<Player>> MakePlayer(Spec& spec, uint64_t seed,
                                                   std::unique_ptr<Service> service) {
  RETURN_IF_ERROR(ParseName<size_t>("policy", spec.name(), kPlayerNames).status());
  std::unique_ptr<Player> player = Make(spec, seed, std::move(service));
  RETURN_IF_ERROR(spec.Finish());
  return player;
}

bool IsServed(const Spec& spec) {
  return spec.name() == "longtail" || spec.name().starts_with("served-");
}

}  // namespace longtail
