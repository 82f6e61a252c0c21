#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/engine/query.h"
#include "core/engine/records.h"

namespace longtail {

// A shop in which nothing lasts. Items, users, sessions and the ids of adverts are all replaced
// many times over, at a steady rate, while the truth about what people like stays as hard to learn.
class Market {
 public:
  struct Shopper {
    Visitor visitor;
    size_t taste = 0;  // A category.
  };

  // It has `size` items and as many users, and sends its changes to `send`.
  Market(size_t size, std::function<void(Change)> send);

  // Replaces a day's share of the items and the users.
  void Turn();

  // A user in a new session, or a session alone.
  Shopper Arrive();

  // What they look at and buy by themselves.
  EventBatch Browse(const Shopper& shopper, size_t events);

  // Most are for a list of items, and some for the best of today's adverts.
  Query Ask(const Shopper& shopper);

  // Sends the clicks that a list gets. Returns its items' mean appeal to the shopper, where that
  // of items drawn at random is 1.
  double Judge(const Shopper& shopper, const Decision& list);

 private:
  static constexpr size_t kCategories = 20;

  // An id tells its item's shelf, and so its category and its quality.
  Item Restock(size_t shelf);
  double Appeal(const Shopper& shopper, size_t shelf) const;
  std::string NewId(const char* kind);

  std::function<void(Change)> send_;
  Random random_{1};
  std::vector<std::string> shelves_;
  std::vector<double> qualities_;
  std::vector<std::string> users_;
  std::vector<std::string> adverts_;
  uint64_t ids_ = 0;
};

}  // namespace longtail
