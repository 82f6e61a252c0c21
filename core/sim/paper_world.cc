#include <cmath>

#include "core/base/kernels.h"
#include "core/sim/world.h"

namespace longtail {
namespace {

// The MOOB paper's sizes. Users and articles are non-negative unit vectors, and the chance of a
// click is their product. So a linear model for each article is right, as is one for each user.
class PaperWorld : public World {
 public:
  PaperWorld(Spec& spec, uint64_t seed) : random_(seed) {
    const size_t dimensions = spec.Count("dimensions", 10, 1, 100);
    users_.resize(spec.Count("users", 40, 1, 1'000'000));
    articles_.resize(spec.Count("items", 1000, 2, limits::kBatch));
    for (auto& vector : users_) vector = Draw(dimensions);
    for (auto& vector : articles_) vector = Draw(dimensions);
  }

  Rules rules() const override { return {.bilinear = true}; }

  void Stage(Scene& scene) override {
    Visit& visit = *scene.visit;
    const uint32_t user = random_.Below(users_.size());
    visit.user = UserIndex{user};
    visit.x = users_[user];
    for (size_t k = 0; k < visit.x.size(); ++k) {
      visit.context.push_back({absl::StrCat("x", absl::Dec(k, absl::kZeroPad2)), visit.x[k]});
    }
    for (uint32_t item = 0; item < articles_.size(); ++item) {
      if (visit.round == 0) scene.arrivals.push_back({ItemIndex{item}, articles_[item]});
      scene.chances.push_back({ItemIndex{item}, Dot(visit.x, articles_[item])});
    }
  }

 private:
  std::vector<float> Draw(size_t dimensions) {
    std::vector<float> vector(dimensions);
    for (float& value : vector) value = static_cast<float>(std::pow(random_.Normal(), 2));
    const float length = std::sqrt(Dot(vector, vector));
    for (float& value : vector) value /= length;
    return vector;
  }

  Random random_;
  std::vector<std::vector<float>> users_;
  std::vector<std::vector<float>> articles_;
};

}  // namespace

std::unique_ptr<World> MakePaperWorld(Spec& spec, uint64_t seed) {
  return std::make_unique<PaperWorld>(spec, seed);
}

}  // namespace longtail
