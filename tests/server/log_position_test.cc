#include "server/store/log_position.h"

#include <gtest/gtest.h>

#include "server/store/pieces.h"

namespace longtail {
namespace {

constexpr Micros kToday = 21'000 * kDay;

// Returns the wall time that the log has after a record at this one.
Micros WriteAt(LogPosition& position, Micros wall) {
  Record record{.time = wall};
  position.Stamp(record);
  EXPECT_GT(record.time, position.time);
  position.Pass(record);
  return position.wall();
}

// A record each hour for two months.
LogPosition SteadyLog() {
  LogPosition position;
  for (Micros time = kToday - (60 * kDay); time <= kToday; time += kHour) WriteAt(position, time);
  return position;
}

TEST(LogPosition, AJumpCanBeTakenBackAndLogTimeGoesOnAtTheClocksPace) {
  LogPosition position = SteadyLog();
  WriteAt(position, kToday + (30 * kDay));
  WriteAt(position, kToday + (32 * kDay));
  EXPECT_EQ(WriteAt(position, kToday + (2 * kDay)), kToday + (2 * kDay));
  const Micros before = position.time;
  WriteAt(position, kToday + (3 * kDay));
  EXPECT_EQ(position.time - before, kDay);
}

TEST(LogPosition, AClockThatIsBehindWithNoJumpBeforeItChangesNothing) {
  LogPosition position = SteadyLog();
  EXPECT_EQ(WriteAt(position, kToday - (3 * kDay)), kToday + 1);
  EXPECT_EQ(WriteAt(position, 0), kToday + 2);
  EXPECT_EQ(WriteAt(position, kToday + kHour), kToday + kHour);
  EXPECT_EQ(position.ahead, 0);
}

TEST(Pieces, SendersMayInterleaveAndARecordThatLacksAPieceIsDropped) {
  storage::v1::Message message;
  message.mutable_record()->set_tenant(std::string(25, 'x'));
  const auto parts = CutToPieces(message, 10);
  ASSERT_EQ(parts.size(), 3);
  Pieces pieces;
  for (const char* key : {"sender-a1", "sender-b1", "sender-c1"}) {
    EXPECT_EQ(pieces.Add(key, parts[0].piece(), 0), std::nullopt);
  }
  EXPECT_EQ(pieces.Add("sender-a1", parts[1].piece(), 0), std::nullopt);
  EXPECT_EQ(pieces.Add("sender-b1", parts[2].piece(), 0), std::nullopt);

  Pieces restored(pieces.partial());
  EXPECT_EQ(restored.Add("sender-a1", parts[2].piece(), 0), message.record().SerializeAsString());
  EXPECT_EQ(restored.partial().by_sender_size(), 1);
  restored.Expire(kHour);
  EXPECT_EQ(restored.partial().by_sender_size(), 0);
}

}  // namespace
}  // namespace longtail
