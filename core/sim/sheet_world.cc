#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/base/id_table.h"
#include "core/base/kernels.h"
#include "core/base/moments.h"
#include "core/sim/world.h"

namespace longtail {
namespace {

class SheetWorld : public World {
 public:
  SheetWorld(const Sheet& sheet, uint64_t seed)
      : sheet_(sheet), random_(seed), order_(sheet.x.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  Rules rules() const override {
    return sheet_.rows_are_users ? Rules{} : Rules{.rounds = order_.size()};
  }

  void Stage(Scene& scene) override {
    Visit& visit = *scene.visit;
    if (visit.round % order_.size() == 0) random_.Shuffle(order_);
    const uint32_t row =
        sheet_.rows_are_users ? random_.Below(order_.size()) : order_[visit.round % order_.size()];
    visit.x = sheet_.x[row];
    visit.context = sheet_.contexts[row];
    for (uint32_t arm = 0; arm < sheet_.rewards[row].size(); ++arm) {
      if (visit.round == 0) scene.arrivals.push_back({ItemIndex{arm}});
      visit.candidates.push_back(ItemIndex{arm});
      scene.chances.push_back({ItemIndex{arm}, sheet_.rewards[row][arm] ? 1.0F : 0.0F});
    }
  }

 private:
  const Sheet& sheet_;
  Random random_;
  std::vector<uint32_t> order_;
};

struct Column {
  size_t place = 0;  // In x.
  Moments moments;
};

std::string FeatureName(const Attribute& attribute) {
  const auto* word = std::get_if<std::string>(&attribute.value);
  return word != nullptr ? absl::StrCat(attribute.name, "=", *word) : attribute.name;
}

double Amount(const Attribute& attribute) {
  if (const auto* flag = std::get_if<bool>(&attribute.value)) return *flag ? 1 : 0;
  const auto* number = std::get_if<double>(&attribute.value);
  return number != nullptr ? *number : 1;
}

}  // namespace

Sheet LabelledSheet(std::vector<Attributes> rows, const std::vector<std::string>& labels) {
  // An arm's cost grows with the square of this. Features past it share the places.
  constexpr size_t kMostFeatures = 128;
  std::map<std::string, Column> columns;
  for (const Attributes& row : rows) {
    for (const Attribute& attribute : row) {
      const Column column{.place = 1 + (columns.size() % kMostFeatures)};
      columns.try_emplace(FeatureName(attribute), column)
          .first->second.moments.Add(Amount(attribute));
    }
  }
  IdTable<ItemIndex> arms;
  for (const std::string& label : labels) arms.Intern(label);
  Sheet sheet;
  for (size_t r = 0; r < rows.size(); ++r) {
    std::vector<float>& x = sheet.x.emplace_back(1 + std::min(columns.size(), kMostFeatures));
    x[0] = 1;
    for (const Attribute& attribute : rows[r]) {
      const auto& [place, moments] = columns[FeatureName(attribute)];
      const double spread = std::sqrt(moments.squares / moments.count);
      if (std::holds_alternative<std::string>(attribute.value)) x[place] += 1;
      if (spread > 0) x[place] += static_cast<float>((Amount(attribute) - moments.mean) / spread);
    }
    sheet.rewards.emplace_back(arms.size())[Raw(arms.Intern(labels[r]))] = true;
  }
  sheet.contexts = std::move(rows);
  return sheet;
}

Sheet RatedSheet(const std::vector<std::vector<double>>& ratings, size_t context_columns,
                 double threshold) {
  double largest = 1e-12;
  for (const auto& row : ratings) {
    for (const double rating : row) largest = std::max(largest, std::abs(rating));
  }
  Sheet sheet{.rows_are_users = true};
  for (const auto& row : ratings) {
    Attributes& context = sheet.contexts.emplace_back();
    std::vector<float>& x = sheet.x.emplace_back(1, 1.0F);
    for (size_t k = 0; k < context_columns; ++k) {
      context.push_back({absl::StrCat("rating", absl::Dec(k, absl::kZeroPad3)), row[k]});
      x.push_back(static_cast<float>(row[k] / largest));
    }
    const float length = std::sqrt(Dot(x, x));
    for (float& value : x) value /= length;
    std::vector<bool>& rewards = sheet.rewards.emplace_back();
    for (size_t k = context_columns; k < row.size(); ++k) rewards.push_back(row[k] > threshold);
  }
  return sheet;
}

std::unique_ptr<World> MakeSheetWorld(const Sheet& sheet, uint64_t seed) {
  return std::make_unique<SheetWorld>(sheet, seed);
}

}  // namespace longtail
