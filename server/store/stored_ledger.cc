#include "server/store/stored_ledger.h"

#include <google/protobuf/arena.h>

#include "core/base/status.h"
#include "proto/convert/records.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

// Shows what a batch would put in one table, in order.
class PutVisitor : public rocksdb::WriteBatch::Handler {
 public:
  using Visit = std::function<void(std::string_view key, std::string_view value)>;

  PutVisitor(uint32_t table, Visit visit) : table_(table), visit_(std::move(visit)) {}

  rocksdb::Status PutCF(uint32_t table, const rocksdb::Slice& key,
                        const rocksdb::Slice& value) override {
    if (table == table_) visit_(key.ToStringView(), value.ToStringView());
    return {};
  }
  rocksdb::Status DeleteCF(uint32_t /*table*/, const rocksdb::Slice& /*key*/) override {
    return {};
  }

 private:
  uint32_t table_;
  Visit visit_;
};

}  // namespace

void StoredLedger::AddDecision(std::string_view tenant, const KeptDecision& kept) {
  UpdateDecision(tenant, kept);
  std::string value = BigEndian(kept.round.time);
  const auto index = [&](const std::string& prefix) {
    waiting_.Put(database_[Database::kDecisionIndex], IndexKey(prefix, kept.round.serial), value);
  };
  index(ListPrefix(tenant, kept.decision.id));
  for (const Slot& slot : kept.decision.slots) value += Mark(slot.item_id);
  for (const std::string& key :
       {kept.decision.visitor.UserKey(), kept.decision.visitor.SessionKey()}) {
    if (!key.empty()) index(VisitorPrefix(tenant, key));
  }
}

void StoredLedger::UpdateDecision(std::string_view tenant, const KeptDecision& kept) {
  google::protobuf::Arena arena;
  auto& message = *google::protobuf::Arena::CreateMessage<stored::KeptDecision>(&arena);
  Pack(kept, message);
  waiting_.Put(database_[Database::kDecisions], DecisionKey(tenant, kept.round), Seal(message));
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::FindDecision(const LogPoint& at,
                                                                       std::string_view id) {
  return Search(at, ListPrefix(at.tenant, id), [](const IndexEntry& /*entry*/) { return true; });
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::FindShowing(const LogPoint& at,
                                                                      std::string_view visitor_key,
                                                                      std::string_view item_id,
                                                                      Micros until) {
  return Search(at, VisitorPrefix(at.tenant, visitor_key),
                [until, mark = Mark(item_id)](const IndexEntry& entry) {
                  return entry.time() <= until && entry.Has(mark);
                });
}

absl::StatusOr<std::optional<KeptDecision>> StoredLedger::Search(
    const LogPoint& at, const std::string& prefix,
    const std::function<bool(const IndexEntry&)>& matches) {
  std::string found;
  const auto consider = [&](const IndexEntry& entry) {
    if (entry.time() >= std::max(at.since, horizon_) && entry.time() <= at.time && matches(entry)) {
      found = entry.DecisionKey(at.tenant);
    }
  };
  const auto for_each_waiting = [&](Database::Table table, PutVisitor::Visit visit) {
    PutVisitor visitor(database_[table]->GetID(), std::move(visit));
    waiting_.Iterate(&visitor).PermitUncheckedError();
  };
  // A record must fold whole even if the disk has just filled, so what waits is searched too.
  if (!CommitDecisions().ok()) {
    for_each_waiting(Database::kDecisionIndex, [&](std::string_view key, std::string_view value) {
      if (key.starts_with(prefix)) consider({key, value});
    });
  }
  if (found.empty()) {
    if (!index_) index_ = committed_.OpenIndex();
    size_t searched = 0;
    RETURN_IF_ERROR(Decisions::Walk(*index_, prefix, at.serial - 1, [&](const IndexEntry& entry) {
      consider(entry);
      return found.empty() && ++searched < kSearchedDecisions;
    }));
  }
  if (found.empty()) return std::nullopt;
  std::string_view sealed;
  for_each_waiting(Database::kDecisions, [&](std::string_view key, std::string_view value) {
    if (key == found) sealed = value;
  });
  if (sealed.empty()) return committed_.Load(found);
  return UnsealDecision(sealed);
}

absl::Status StoredLedger::CommitDecisions() {
  if (waiting_.Count() == 0) return absl::OkStatus();
  RETURN_IF_ERROR(database_.Write(waiting_, Database::Durability::kNone));
  waiting_.Clear();
  index_.reset();
  return absl::OkStatus();
}

absl::Status StoredLedger::Commit() {
  index_.reset();  // It would keep old files on disk.
  if (event_ids_.many_wait()) RETURN_IF_ERROR(event_ids_.Commit());
  return CommitDecisions();
}

absl::Status StoredLedger::Erase(std::string_view tenant, const std::array<char, 16>& digest,
                                 Micros until) {
  const auto erase = [&](const IndexEntry& entry) {
    if (entry.time() <= until) {
      waiting_.Delete(database_[Database::kDecisions], entry.DecisionKey(tenant));
    }
    return true;
  };
  return Decisions::Walk(*committed_.OpenIndex(), DigestPrefix(tenant, digest), UINT64_MAX, erase);
}

}  // namespace longtail
