#include "tests/soak/market.h"

#include "absl/strings/str_cat.h"

namespace longtail {
namespace {

constexpr double kItemDays = 50;  // Mean lives.
constexpr double kUserDays = 200;
constexpr double kAdvertDays = 2;
constexpr double kOwnCategory = 10;  // Times the appeal of any other.

}  // namespace

Market::Market(size_t size, std::function<void(Change)> send)
    : send_(std::move(send)), shelves_(size), qualities_(size), users_(size), adverts_(size / 50) {
  ItemUpserts stock;
  for (size_t shelf = 0; shelf < size; ++shelf) stock.items.push_back(Restock(shelf));
  send_(std::move(stock));
  for (std::string& id : users_) id = NewId("user");
  for (std::string& id : adverts_) id = NewId("advert");
}

void Market::Turn() {
  ItemDeletions retired;
  ItemUpserts stock;
  for (size_t shelf = 0; shelf < shelves_.size(); ++shelf) {
    if (!random_.Chance(1 / kItemDays)) continue;
    retired.item_ids.push_back(shelves_[shelf]);
    stock.items.push_back(Restock(shelf));
  }
  send_(std::move(retired));
  send_(std::move(stock));
  for (std::string& id : users_) {
    if (random_.Chance(1 / kUserDays)) send_(UserDeletion{{std::exchange(id, NewId("user"))}});
  }
  for (std::string& id : adverts_) {
    if (random_.Chance(1 / kAdvertDays)) id = NewId("advert");
  }
}

Market::Shopper Market::Arrive() {
  const size_t user = random_.Below(users_.size());
  return {{random_.Chance(0.4) ? users_[user] : "", NewId("session")}, user % kCategories};
}

EventBatch Market::Browse(const Shopper& shopper, size_t events) {
  EventBatch batch;
  while (batch.events.size() < events) {
    const size_t shelf = random_.Below(shelves_.size());
    if (!random_.Chance(Appeal(shopper, shelf) / (2 * kOwnCategory))) continue;
    batch.events.push_back(
        {.id = NewId("event"),
         .visitor = shopper.visitor,
         .item_id = shelves_[shelf],
         .behavior = random_.Chance(0.1) ? Behavior::kPurchase : Behavior::kView});
  }
  return batch;
}

Query Market::Ask(const Shopper& shopper) {
  Query query{.visitor = shopper.visitor,
              .context = {{"device", random_.Chance(0.5) ? "phone" : "desk"},
                          {"hour", 24 * random_.Uniform()}},
              .recommendation_id = NewId("list")};
  if (!random_.Chance(0.1)) return query;
  query.scenario = "adverts";
  query.count = 1;
  for (int i = 0; i < 10; ++i) {
    query.candidate_ids.push_back(adverts_[random_.Below(adverts_.size())]);
  }
  return query;
}

double Market::Judge(const Shopper& shopper, const Decision& list) {
  EventBatch clicks;
  double total = 0;
  for (const Slot& slot : list.slots) {
    const double appeal =
        list.scenario == "adverts" ? 1 : Appeal(shopper, std::stoul(slot.item_id));
    total += appeal;
    if (!random_.Chance(0.005 * appeal)) continue;
    clicks.events.push_back({.id = NewId("event"),
                             .visitor = shopper.visitor,
                             .item_id = slot.item_id,
                             .behavior = Behavior::kClick,
                             .recommendation_id = random_.Chance(0.5) ? list.id : ""});
  }
  if (!clicks.events.empty()) send_(std::move(clicks));
  return total / static_cast<double>(list.slots.size()) / (1 + ((kOwnCategory - 1) / kCategories));
}

Item Market::Restock(size_t shelf) {
  shelves_[shelf] = absl::StrCat(shelf, NewId("-item"));
  qualities_[shelf] = 2 * random_.Uniform();
  return {shelves_[shelf], {{"category", absl::StrCat("category-", shelf % kCategories)}}};
}

double Market::Appeal(const Shopper& shopper, size_t shelf) const {
  return qualities_[shelf] * (shelf % kCategories == shopper.taste ? kOwnCategory : 1);
}

std::string Market::NewId(const char* kind) { return absl::StrCat(kind, "-", ++ids_); }

}  // namespace longtail
