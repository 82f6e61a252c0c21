#include "server/store/snapshots.h"

#include "proto/convert/tenants_builder.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

std::string ChunkKey(uint64_t generation, uint64_t chunk) {
  return BigEndian(generation) + BigEndian(chunk);
}

absl::StatusOr<stored::Manifest> ReadManifest(const Database& database) {
  stored::Manifest manifest;
  std::string sealed;
  const rocksdb::Status found = database->Get({}, database[Database::kMeta], "snapshot", &sealed);
  if (found.IsNotFound()) return manifest;
  RETURN_IF_ERROR(ToStatus(found));
  RETURN_IF_ERROR(Within("the snapshot's manifest", Unseal(sealed, manifest)));
  return manifest;
}

LogPosition PositionOf(const stored::Manifest& manifest) {
  LogPosition position{manifest.offset(),       manifest.time(),       manifest.horizon(),
                       manifest.topic_offset(), manifest.topic_hash(), manifest.lineage(),
                       manifest.ahead(),        manifest.gap_start(),  manifest.gap_end()};
  if (position.time != 0 && position.gap_end == 0) position.DoubtTime();
  return position;
}

absl::Status LoadChunk(const Database& database, const std::string& key, TenantsBuilder& builder) {
  std::string sealed;
  RETURN_IF_ERROR(ToStatus(database->Get({}, database[Database::kSnapshots], key, &sealed)));
  stored::Chunk chunk;
  RETURN_IF_ERROR(Unseal(sealed, chunk));
  for (const stored::Part& part : chunk.parts()) RETURN_IF_ERROR(builder.Add(part));
  return absl::OkStatus();
}

// Gathers parts into chunks, and stores each chunk once it is large enough.
class ChunkWriter {
 public:
  ChunkWriter(const Database& database, stored::Manifest& manifest)
      : database_(database), manifest_(manifest) {}

  stored::Part& Next() {
    if (!chunk_.parts().empty()) waiting_bytes_ += chunk_.parts().rbegin()->ByteSizeLong();
    if (waiting_bytes_ >= kChunkBytes) Store();
    return *chunk_.add_parts();
  }

  absl::StatusOr<uint64_t> Finish() {
    Store();
    RETURN_IF_ERROR(status_);
    RETURN_IF_ERROR(ToStatus(database_->Flush({}, database_[Database::kSnapshots])));
    return stored_bytes_;
  }

 private:
  void Store() {
    rocksdb::WriteBatch batch;
    batch.Put(database_[Database::kSnapshots], ChunkKey(manifest_.generation(), manifest_.chunks()),
              Seal(chunk_));
    if (status_.ok()) status_ = database_.Write(batch, Database::Durability::kNone);
    manifest_.set_chunks(manifest_.chunks() + 1);
    stored_bytes_ += batch.GetDataSize();
    chunk_.Clear();
    waiting_bytes_ = 0;
  }

  const Database& database_;
  stored::Manifest& manifest_;
  stored::Chunk chunk_;
  size_t waiting_bytes_ = 0;
  uint64_t stored_bytes_ = 0;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<LogPosition> SnapshotPosition(const Database& database) {
  ASSIGN_OR_RETURN(const stored::Manifest manifest, ReadManifest(database));
  return PositionOf(manifest);
}

absl::StatusOr<LogPosition> LoadSnapshot(const Database& database, Tenants& tenants,
                                         Pieces& pieces) {
  ASSIGN_OR_RETURN(const stored::Manifest manifest, ReadManifest(database));
  pieces = Pieces(manifest.partial());
  TenantsBuilder builder(tenants, manifest.time());
  for (uint64_t chunk = 0; chunk < manifest.chunks(); ++chunk) {
    RETURN_IF_ERROR(Within(absl::StrCat("snapshot chunk ", chunk),
                           LoadChunk(database, ChunkKey(manifest.generation(), chunk), builder)));
  }
  return PositionOf(manifest);
}

absl::StatusOr<uint64_t> SaveSnapshot(const Database& database, const Tenants& tenants,
                                      const Pieces& pieces, const LogPosition& position) {
  ASSIGN_OR_RETURN(stored::Manifest manifest, ReadManifest(database));
  manifest.set_generation(manifest.generation() + 1);
  manifest.set_chunks(0);
  manifest.set_offset(position.offset);
  manifest.set_time(position.time);
  manifest.set_horizon(position.horizon);
  manifest.set_topic_offset(position.topic_offset);
  manifest.set_topic_hash(position.topic_hash);
  manifest.set_lineage(position.lineage);
  manifest.set_ahead(position.ahead);
  manifest.set_gap_start(position.gap_start);
  manifest.set_gap_end(position.gap_end);
  *manifest.mutable_partial() = pieces.partial();
  ChunkWriter writer(database, manifest);
  PackTenants(tenants, [&]() -> stored::Part& { return writer.Next(); });
  ASSIGN_OR_RETURN(const uint64_t bytes, writer.Finish());

  rocksdb::WriteBatch batch;
  batch.Put(database[Database::kMeta], "snapshot", Seal(manifest));
  RETURN_IF_ERROR(database.Write(batch, Database::Durability::kMachine));
  RETURN_IF_ERROR(database.DropBefore(Database::kSnapshots, BigEndian(manifest.generation())));
  return bytes;
}

}  // namespace longtail
