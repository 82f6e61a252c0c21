#include "formats/times.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/status.h"
#include "formats/lines.h"

namespace longtail {
namespace {

constexpr std::array<absl::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<absl::string_view, 14> kFillers = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
    "t",      "at",      "of",        "st",       "nd",     "rd",       "th"};

absl::Status NotATime() { return Invalid("is not a time that can be read"); }

// Takes the digits or the letters at the start of `text`.
std::string_view TakeRun(std::string_view& text, bool (*belongs)(unsigned char)) {
  const std::string_view run =
      text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

bool Take(std::string_view& text, std::string_view prefix) {
  if (!absl::StartsWithIgnoreCase(Absl(text), Absl(prefix))) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Too many digits, or none, give a number that no range takes.
int Whole(std::string_view digits) {
  int number = 0;
  return absl::SimpleAtoi(Absl(digits), &number) ? number : 99'999;
}

// The index of the word among `names`, which it may shorten to three letters.
template <size_t N>
std::optional<int> FindWord(std::string_view word, const std::array<absl::string_view, N>& names) {
  for (size_t i = 0; i < N; ++i) {
    if (word.size() >= std::min<size_t>(3, names[i].size()) &&
        absl::StartsWithIgnoreCase(names[i], Absl(word))) {
      return i;
    }
  }
  return std::nullopt;
}

struct TimeOfDay {
  Micros since_midnight = 0;
  std::optional<Micros> offset;  // From UTC.
};

std::optional<Micros> TakeOffset(std::string_view& text) {
  const bool utc = Take(text, "z") || Take(text, "utc") || Take(text, "gmt");
  const bool west = Take(text, "-");
  if (!west && !Take(text, "+")) return utc ? std::optional<Micros>(0) : std::nullopt;
  const std::string_view digits = TakeRun(text, absl::ascii_isdigit);
  const int64_t number = Whole(digits);
  int64_t minutes = digits.size() > 2 ? (number / 100 * 60) + (number % 100) : number * 60;
  if (Take(text, ":")) minutes += Whole(TakeRun(text, absl::ascii_isdigit));
  return (west ? -minutes : minutes) * kMinute;
}

// Takes H:MM[:SS[.fraction]] [am|pm] [zone] from the start of `text`.
std::optional<TimeOfDay> TakeTimeOfDay(std::string_view& text) {
  int hour = Whole(TakeRun(text, absl::ascii_isdigit));
  const int minute = Take(text, ":") ? Whole(TakeRun(text, absl::ascii_isdigit)) : 0;
  const int second = Take(text, ":") ? Whole(TakeRun(text, absl::ascii_isdigit)) : 0;
  std::string fraction = Take(text, ".") ? std::string(TakeRun(text, absl::ascii_isdigit)) : "";
  fraction.resize(6, '0');
  while (Take(text, " ") || Take(text, "\u202f") || Take(text, "\u00a0")) {
  }
  const bool afternoon = Take(text, "pm") || Take(text, "p.m.");
  if (afternoon || Take(text, "am") || Take(text, "a.m.")) {
    hour = hour > 12 ? 99 : (hour % 12) + (afternoon ? 12 : 0);
  }
  Take(text, " ");
  const TimeOfDay time{(hour * kHour) + (minute * kMinute) + (second * kSecond) + Whole(fraction),
                       TakeOffset(text)};
  if (hour > 24 || minute > 59 || second > 60 || std::abs(time.offset.value_or(0)) > kDay) {
    return std::nullopt;
  }
  return time;
}

struct DateParts {
  std::vector<std::string_view> numbers;
  std::optional<int> month;  // If it is named.
};

std::optional<DateParts> SplitDate(std::string_view text) {
  DateParts parts;
  while (!text.empty()) {
    if (absl::ascii_isdigit(text[0])) {
      parts.numbers.push_back(TakeRun(text, absl::ascii_isdigit));
    } else if (const std::string_view word = TakeRun(text, absl::ascii_isalpha); word.empty()) {
      text.remove_prefix(1);
    } else if (const auto month = FindWord(word, kMonths); month && !parts.month) {
      parts.month = *month + 1;
    } else if (!FindWord(word, kFillers)) {
      return std::nullopt;
    }
  }
  return parts;
}

absl::StatusOr<absl::CivilDay> MakeDay(std::string_view year_digits, int month, int day) {
  int year = Whole(year_digits);
  if (year_digits.size() == 2) year += year < 70 ? 2000 : 1900;
  const absl::CivilDay date(year, month, day);
  if (year < 1000 || year > 9999 || date.month() != month || date.day() != day) {
    return Invalid("is not a day of the calendar");
  }
  return date;
}

Micros InZone(absl::CivilDay day, Micros since_midnight, absl::TimeZone zone) {
  return absl::ToUnixMicros(
             absl::FromCivil(absl::CivilSecond(day) + (since_midnight / kSecond), zone)) +
         (since_midnight % kSecond);
}

}  // namespace

absl::StatusOr<Times> Times::Create(const FileOptions& options) {
  Times times;
  if (!absl::LoadTimeZone(options.timezone, &times.zone_)) {
    return Invalid("--timezone ", Quote(options.timezone),
                   " is not a zone's name, such as Europe/London");
  }
  if (!options.date_order.empty()) times.day_first = options.date_order == "dmy";
  return times;
}

absl::StatusOr<Micros> Times::Read(std::string_view text) {
  const bool numeric = text.find_first_not_of("0123456789.,") == std::string_view::npos &&
                       text.find_first_of(".,") == text.find_last_of(".,");
  absl::StatusOr<Micros> time = numeric ? ReadNumber(text) : ReadDate(text);
  if (time.ok()) return time;
  return absl::Status(time.status().code(),
                      absl::StrCat("time ", Quote(text), " ", time.status().message()));
}

absl::StatusOr<Micros> Times::ReadNumber(std::string_view text) {
  const size_t digits = std::min(text.size(), text.find_first_of(".,"));
  if ((text.size() == 8 || text.size() == 14) && digits == text.size() &&
      (text.starts_with("19") || text.starts_with("20"))) {
    std::string spelled = absl::StrCat(Absl(text), "000000").substr(0, 14);  // 20101201082600
    for (const auto& [place, mark] :
         {std::pair{12, ":"}, {10, ":"}, {8, " "}, {6, "-"}, {4, "-"}}) {
      spelled.insert(place, mark);
    }
    return ReadDate(spelled);
  }
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  double number = 0;
  if (!absl::SimpleAtod(plain, &number) || number >= 1e20) return NotATime();
  // As seconds, these would all be on the first day of 1970.
  if (!counts_days_) counts_days_ = number >= 25'569 && number < 73'051;
  if (*counts_days_) {
    if (number >= 1e6) return NotATime();
    return InZone(absl::CivilDay(1899, 12, 30), std::llround(number * 86'400) * kSecond, zone_);
  }
  double unit = kSecond;
  while (number * unit >= 1e17) unit /= 1000;
  return std::llround(number * unit);
}

absl::StatusOr<Micros> Times::ReadDate(std::string_view text) {
  std::string date(text);
  TimeOfDay time;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    const size_t start = text.substr(0, colon).find_last_not_of("0123456789") + 1;
    std::string_view rest = text.substr(start);
    const auto taken = TakeTimeOfDay(rest);
    if (!taken) return NotATime();
    time = *taken;
    date.erase(start, text.size() - start - rest.size());
  }
  ASSIGN_OR_RETURN(const absl::CivilDay day, ReadDay(date));
  return InZone(day, time.since_midnight, time.offset ? absl::UTCTimeZone() : zone_) -
         time.offset.value_or(0);
}

absl::StatusOr<absl::CivilDay> Times::ReadDay(std::string_view text) {
  const auto parts = SplitDate(text);
  if (!parts || parts->numbers.size() != (parts->month ? 2 : 3)) return NotATime();
  const auto& numbers = parts->numbers;
  const bool year_first = numbers[0].size() == 4;
  if (parts->month) {
    return MakeDay(numbers[year_first ? 0 : 1], *parts->month, Whole(numbers[year_first ? 1 : 0]));
  }
  if (year_first) return MakeDay(numbers[0], Whole(numbers[1]), Whole(numbers[2]));

  const int first = Whole(numbers[0]);
  const int second = Whole(numbers[1]);
  auto as_day_first = MakeDay(numbers[2], second, first);
  auto as_month_first = MakeDay(numbers[2], first, second);
  if (!day_first && as_day_first.ok() != as_month_first.ok()) day_first = as_day_first.ok();
  if (day_first) return *day_first ? as_day_first : as_month_first;
  if (!as_day_first.ok() || first == second) return as_day_first;
  if (text.find('.') != std::string_view::npos) {
    guessed = true;
    return as_day_first;
  }
  return absl::FailedPreconditionError(
      "could be day/month or month/day; give --date-order dmy or --date-order mdy");
}

}  // namespace longtail
