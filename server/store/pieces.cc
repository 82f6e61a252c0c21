#include "server/store/pieces.h"

#include <ranges>

#include "server/store/encoding.h"

namespace longtail {

std::vector<storage::v1::Message> CutToPieces(const storage::v1::Message& message,
                                              size_t most_bytes) {
  const std::string bytes = message.record().SerializeAsString();
  const auto chunks = bytes | std::views::chunk(most_bytes);
  std::vector<storage::v1::Message> pieces;
  for (const auto chunk : chunks) {
    storage::v1::Message& next = pieces.emplace_back();
    next.set_lineage(message.lineage());
    next.mutable_record();
    next.mutable_piece()->set_index(pieces.size() - 1);
    next.mutable_piece()->set_count(chunks.size());
    next.mutable_piece()->set_data(chunk.data(), chunk.size());
  }
  return pieces;
}

std::optional<std::string> Pieces::Add(std::string_view key,
                                       const storage::v1::Message::Piece& piece, Micros now) {
  const uint64_t sender = ReadBigEndian(key);
  storage::v1::PartialRecords::Partial& partial = (*partial_.mutable_by_sender())[sender];
  if (piece.index() == 0) {
    partial.Clear();
    partial.set_key(std::string(key));
  }
  std::optional<std::string> whole;
  if (partial.key() == key && partial.pieces() == piece.index()) {
    partial.mutable_data()->append(piece.data());
    partial.set_pieces(partial.pieces() + 1);
    partial.set_time(now);
    if (partial.pieces() < piece.count()) return std::nullopt;
    whole = std::move(*partial.mutable_data());
  }
  partial_.mutable_by_sender()->erase(sender);
  return whole;
}

void Pieces::Expire(Micros now) {
  constexpr Micros kPatience = 10 * kMinute;  // Twice as long as a producer keeps trying.
  auto& senders = *partial_.mutable_by_sender();
  for (auto entry = senders.begin(); entry != senders.end();) {
    entry = now - entry->second.time() > kPatience ? senders.erase(entry) : std::next(entry);
  }
}

}  // namespace longtail
