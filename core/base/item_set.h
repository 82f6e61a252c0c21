#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "core/base/random.h"

namespace longtail {

// A set of items, one bit each.
class ItemSet {
 public:
  static ItemSet FirstN(size_t n) {
    ItemSet set;
    for (uint32_t i = 0; i < n; ++i) set.Insert(ItemIndex{i});
    return set;
  }

  bool Contains(ItemIndex item) const {
    return Word(item) < words_.size() && (words_[Word(item)] & Bit(item)) != 0;
  }

  void Insert(ItemIndex item) {
    if (Word(item) >= words_.size()) words_.resize(Word(item) + 1);
    size_ += Contains(item) ? 0 : 1;
    words_[Word(item)] |= Bit(item);
  }

  // Returns whether the item was in the set.
  bool Erase(ItemIndex item) {
    if (!Contains(item)) return false;
    words_[Word(item)] &= ~Bit(item);
    --size_;
    return true;
  }

  void Set(ItemIndex item, bool member) { member ? Insert(item) : static_cast<void>(Erase(item)); }

  void Intersect(const ItemSet& other) {
    for (size_t word = 0; word < words_.size(); ++word) {
      Remove(word, word < other.words_.size() ? ~other.words_[word] : ~uint64_t{0});
    }
  }

  void Unite(const ItemSet& other) {
    if (size_ == 0) {
      *this = other;
      return;
    }
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t word = 0; word < other.words_.size(); ++word) {
      if (const uint64_t added = other.words_[word] & ~words_[word]; added != 0) {
        words_[word] |= added;
        size_ += std::popcount(added);
      }
    }
  }

  void Subtract(const ItemSet& other) {
    for (size_t word = 0; word < std::min(words_.size(), other.words_.size()); ++word) {
      Remove(word, other.words_[word]);
    }
  }

  // The first member at or after `from`, going round to the start.
  std::optional<ItemIndex> Next(size_t from) const {
    if (size_ == 0) return std::nullopt;
    if (from >= bound()) from = 0;
    size_t word = from / 64;
    uint64_t bits = words_[word] & (~uint64_t{0} << (from % 64));
    while (bits == 0) {
      word = (word + 1) % words_.size();
      bits = words_[word];
    }
    return static_cast<ItemIndex>((word * 64) + std::countr_zero(bits));
  }

  // Up to `count` members with the highest indices.
  std::vector<ItemIndex> Last(size_t count) const {
    std::vector<ItemIndex> last;
    for (size_t word = words_.size(); word-- > 0 && last.size() < std::min(count, size_);) {
      for (uint64_t bits = words_[word]; bits != 0 && last.size() < count;
           bits ^= std::bit_floor(bits)) {
        last.push_back(static_cast<ItemIndex>((word * 64) + std::bit_width(bits) - 1));
      }
    }
    return last;
  }

  // Members drawn with equal chances, however they are spread. One may come twice.
  std::vector<ItemIndex> Draw(size_t count, Random& random) const {
    constexpr size_t kSparse = 16;  // Past this many misses for a hit, listing them is quicker.
    const std::vector<ItemIndex> members = Last(kSparse * size_ < bound() ? size_ : 0);
    std::vector<ItemIndex> drawn;
    drawn.reserve(count);
    while (size_ > 0 && drawn.size() < count) {
      const ItemIndex item = members.empty() ? ItemIndex{random.Below(bound())}
                                             : members[random.Below(members.size())];
      if (Contains(item)) drawn.push_back(item);
    }
    return drawn;
  }

  size_t size() const { return size_; }
  size_t bound() const { return words_.size() * 64; }  // Above every member.

 private:
  static size_t Word(ItemIndex item) { return Raw(item) / 64; }
  static uint64_t Bit(ItemIndex item) { return uint64_t{1} << (Raw(item) % 64); }

  void Remove(size_t word, uint64_t bits) {
    if (const uint64_t removed = bits & words_[word]; removed != 0) {
      words_[word] ^= removed;
      size_ -= std::popcount(removed);
    }
  }

  std::vector<uint64_t> words_;
  size_t size_ = 0;
};

}  // namespace longtail
