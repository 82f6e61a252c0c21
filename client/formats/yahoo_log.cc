#include "client/formats/yahoo_log.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/hash.h"
#include "formats/table.h"

namespace longtail {
namespace {

using Words = std::vector<absl::string_view>;

constexpr size_t kMostFeatures = 256;

Words SplitWords(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

std::string_view Standard(absl::string_view text) { return {text.data(), text.size()}; }

// From the words after a section's name. Indices count from 1.
absl::StatusOr<std::vector<float>> ReadFeatures(const Words& words) {
  std::vector<float> features;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(words[i], absl::MaxSplits(':', 1));
    size_t index = 0;
    float value = 1;
    if (!absl::SimpleAtoi(parts.first, &index) || index < 1 || index > kMostFeatures ||
        (!parts.second.empty() && !absl::SimpleAtof(parts.second, &value)) ||
        !(std::abs(value) < 1e6F)) {
      return Invalid("feature ", Quote(Standard(words[i])), " should be an index up to ",
                     kMostFeatures, ", or index:value");
    }
    features.resize(std::max(features.size(), index));
    features[index - 1] = value;
  }
  return features;
}

class YahooLog : public DecisionLog {
 public:
  explicit YahooLog(std::unique_ptr<Lines> lines) : lines_(std::move(lines)) {}

  absl::StatusOr<bool> Next(LoggedRound& round) override {
    Lines::Line line;
    ASSIGN_OR_RETURN(const bool more, lines_->NextFilled(line));
    if (more) RETURN_IF_ERROR(Within(absl::StrCat("line ", line.number), Read(line.text, round)));
    return more;
  }

  double Progress() const override { return lines_->Progress(); }

 private:
  absl::Status Read(const std::string& line, LoggedRound& round) {
    const Words sections = absl::StrSplit(line, '|');
    const Words head = SplitWords(sections[0]);
    uint32_t seconds = 0;
    double click = 0;
    if (sections.size() < 3 || head.size() != 3 || !absl::SimpleAtoi(head[0], &seconds) ||
        !absl::SimpleAtod(head[2], &click)) {
      return Invalid("should look like TIME ARTICLE CLICK |user FEATURES |ARTICLE FEATURES");
    }
    Visit& visit = Begin(round, seconds * kSecond);
    ASSIGN_OR_RETURN(visit.x, ReadFeatures(SplitWords(sections[1])));
    std::string identity;
    for (size_t k = 0; k < visit.x.size(); ++k) {
      if (visit.x[k] == 0) continue;
      visit.context.push_back({absl::StrCat("f", absl::Dec(k + 1, absl::kZeroPad3)), visit.x[k]});
      if (visit.x[k] == 1) visit.context.back().value = true;
      absl::StrAppend(&identity, k, ":", visit.x[k], " ");
    }
    // The logs name no users, so people with the same features stand for one, in bounded number.
    visit.user = static_cast<UserIndex>(StableHash(identity) % 4096);
    for (size_t s = 2; s < sections.size(); ++s) {
      const Words words = SplitWords(sections[s]);
      if (words.empty()) continue;
      const size_t arrived = round.arrivals.size();
      visit.candidates.push_back(Meet(Standard(words[0]), round));
      if (round.arrivals.size() == arrived) continue;
      ASSIGN_OR_RETURN(round.arrivals.back().features, ReadFeatures(words));
    }
    round.item = Meet(Standard(head[1]), round);
    round.propensity = 1 / static_cast<double>(visit.candidates.size());
    round.reward = click;
    return Check(round);
  }

  std::unique_ptr<Lines> lines_;
};

}  // namespace

std::unique_ptr<DecisionLog> OpenYahooLog(std::unique_ptr<Lines> lines) {
  return std::make_unique<YahooLog>(std::move(lines));
}

}  // namespace longtail
