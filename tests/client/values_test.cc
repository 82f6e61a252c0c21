#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/formats/row_ids.h"
#include "client/report/report.h"
#include "formats/cells.h"
#include "formats/numbers.h"
#include "formats/times.h"

namespace longtail {
namespace {

constexpr Micros kMoment = 1'292'252'760 * kSecond;  // 13 December 2010, 15:06 UTC.

TEST(Times, OrdinarySpellingsGiveTheSameMoment) {
  for (const char* text :
       {"2010-12-13 15:06:00", "2010-12-13T15:06:00Z", "2010-12-13T16:06:00.000+01:00",
        "2010-12-13 10:06 -0500", "2010/12/13 15:06", "12/13/2010 3:06 PM", "13/12/10 15:06",
        "13.12.2010 15:06", "13-Dec-10 15:06", "December 13th, 2010 at 3:06pm",
        "Mon, 13 Dec 2010 15:06:00 GMT", "Mon Dec 13 15:06:00 UTC 2010", "1292252760",
        "1292252760000", "1292252760.0", "20101213150600", "40525.6291666667"}) {
    EXPECT_EQ(Times().Read(text).value_or(0), kMoment) << text;
  }
}

TEST(Times, AZoneAppliesOnlyWhereTheTextHasNone) {
  Times times = *Times::Create({.timezone = "Asia/Tokyo"});
  EXPECT_EQ(*times.Read("2010-12-14 00:06"), kMoment);
  EXPECT_EQ(*times.Read("2010-12-13 15:06Z"), kMoment);
}

TEST(Times, NonsenseIsRefused) {
  for (const char* text : {"yesterday", "2010-02-30", "2010-12-13 25:00", "infinite-future",
                           "1.29E+12", "13/13/2010", "-5", "12:30", "99999999999999999999999"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Times().Read(text).status())) << text;
  }
}

TEST(Times, AnAmbiguousDateWaitsForOneThatIsNot) {
  Times times;
  EXPECT_THAT(std::string(times.Read("01/02/2010").status().message()),
              testing::HasSubstr("--date-order"));
  ASSERT_TRUE(times.Read("13/12/2010").ok());
  EXPECT_EQ(times.Read("01/02/2010"), times.Read("2010-02-01"));
}

TEST(Numbers, SpreadsheetSpellingsAreRead) {
  for (const char* text :
       {"1234.5", "1,234.5", "1.234,5", "1234,5", "£1,234.50", "1 234,50 €", "1.2345e3"}) {
    EXPECT_EQ(Numbers(",").Try(text), 1234.5) << text;
  }
  EXPECT_EQ(Numbers(",").Try("(3)"), -3);
  for (const char* text : {"", "nan", "inf", "1,2,3", "12 monkeys", "1.2.3", "0x10", "3 4"}) {
    EXPECT_EQ(Numbers(",").Try(text), std::nullopt) << text;
  }
}

TEST(Numbers, ThreeDigitsAfterAMarkFollowTheFile) {
  EXPECT_EQ(Numbers(",").Try("1,234"), 1234);
  Numbers german(";");
  EXPECT_EQ(german.Try("2,55"), 2.55);
  EXPECT_EQ(german.Try("1.234"), 1234);
}

TEST(RowIds, RepeatsDifferAndASecondPassAgreesEvenPastTheBound) {
  const auto pass = [] {
    RowIds ids(2);
    std::vector<std::string> all;
    for (const char* item : {"a", "a", "b", "c", "c", "a"}) {
      v1::Event event;
      event.set_item_id(item);
      all.push_back(ids.Next(event));
    }
    return all;
  };
  const std::vector<std::string> ids = pass();
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 6);
  EXPECT_EQ(pass(), ids);
}

TEST(Output, UsersTextStaysText) {
  EXPECT_EQ(JoinCells({"=1+1", "-3", "a\"b"}), "\"'=1+1\",\"-3\",\"a\"\"b\"\n");
  const std::string hostile = "<script>\033[2J";
  const Report report{hostile,
                      {hostile},
                      {{hostile, {{hostile}}}},
                      {{hostile, hostile, hostile, {{hostile, {{1, {2}}}}}}}};
  EXPECT_THAT(ToHtml(report), testing::Not(testing::HasSubstr("<script")));
  EXPECT_THAT(ToText(report), testing::Not(testing::HasSubstr("\033")));
}

}  // namespace
}  // namespace longtail
