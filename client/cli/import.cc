#include <filesystem>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "client/cli/output.h"
#include "client/cli/rejects.h"
#include "client/cli/remote.h"
#include "client/cli/retirement.h"
#include "client/formats/catalog_file.h"
#include "client/formats/row_ids.h"
#include "core/base/clock.h"
#include "core/base/status.h"
#include "formats/event_file.h"
#include "proto/convert/api.h"
#include "proto/convert/settings.h"

namespace longtail {
namespace {

constexpr size_t kBatchRows = 5000;
constexpr size_t kBatchBytes = 2 << 20;

struct Tally {
  uint64_t accepted = 0;
  uint64_t duplicates = 0;
  Rejects rejects;
  std::string first_write;     // Its sync token.
  Json more = Json::object();  // Further counts, which depend on the kind of file.
};

// Sends a file's rows in batches, in order, reading each batch while the one before is on its way.
template <typename Request, typename Response, typename Message>
class Loader {
 public:
  using Call = absl::StatusOr<Response> (Client::*)(Request) const;
  using Rows = google::protobuf::RepeatedPtrField<Message>* (Request::*)();

  // `read` makes and checks a row's message.
  Loader(const Common& common, bool dry_run, Call call, Rows rows,
         std::function<absl::Status(const Row&, Message&)> read)
      : client_(Connect(common)),
        dry_run_(dry_run),
        call_(call),
        rows_(rows),
        read_(std::move(read)) {}

  absl::Status Load(RecordFile& file, Tally& tally) {
    Progress progress("importing");
    std::future<absl::Status> sending = std::async([] { return absl::OkStatus(); });
    for (bool more = true; more;) {
      auto batch = std::make_shared<Batch>();
      const absl::StatusOr<bool> filled = Fill(file, *batch);
      RETURN_IF_ERROR(sending.get());
      progress.Update(
          file.table().Progress(),
          absl::StrCat(tally.accepted + tally.duplicates + tally.rejects.count(), " rows"));
      sending =
          std::async(std::launch::async, [this, batch, &tally] { return Send(*batch, tally); });
      more = filled.value_or(false);
      if (!more) RETURN_IF_ERROR(sending.get());
      RETURN_IF_ERROR(Within(file.options().path, filled.status()));
    }
    return absl::OkStatus();
  }

 private:
  struct Batch {
    Request request;
    std::vector<Row> rows;     // The bad ones too, with their faults.
    std::vector<size_t> sent;  // The row of each message.
  };

  absl::StatusOr<bool> Fill(RecordFile& file, Batch& batch) {
    auto& messages = *(batch.request.*rows_)();
    for (size_t bytes = 0; batch.rows.size() < kBatchRows && bytes < kBatchBytes;) {
      Row row;
      ASSIGN_OR_RETURN(const bool more, file.Next(row));
      if (!more) return false;
      row.fault = read_(row, *messages.Add());
      for (const std::string& cell : row.cells) bytes += cell.size();
      if (row.fault.ok()) {
        bytes += messages.rbegin()->ByteSizeLong();
        batch.sent.push_back(batch.rows.size());
      } else {
        messages.RemoveLast();
        if (!absl::IsInvalidArgument(row.fault)) {
          return Within(absl::StrCat("line ", row.line), row.fault);
        }
      }
      batch.rows.push_back(std::move(row));
    }
    return true;
  }

  absl::Status Send(Batch& batch, Tally& tally) const {
    if (dry_run_) {
      tally.accepted += batch.sent.size();
    } else {
      ASSIGN_OR_RETURN(const Response response, (client_.*call_)(std::move(batch.request)));
      tally.accepted += response.accepted();
      if (tally.first_write.empty()) tally.first_write = response.sync_token();
      if constexpr (requires { response.duplicates(); }) tally.duplicates += response.duplicates();
      for (const v1::Rejection& rejection : response.rejected()) {
        batch.rows[batch.sent.at(rejection.index())].fault = Invalid(rejection.reason());
      }
    }
    for (const Row& row : batch.rows) {
      if (!row.fault.ok()) tally.rejects.Add(row, std::string(row.fault.message()));
    }
    return absl::OkStatus();
  }

  Client client_;
  bool dry_run_;
  Call call_;
  Rows rows_;
  std::function<absl::Status(const Row&, Message&)> read_;
};

// Loads, and says what became of the rows even if the load stops part way.
absl::Status Run(const Common& common, const ImportFlags& flags, RecordFile& file, auto loader,
                 const std::function<absl::Status(Tally&)>& finish = nullptr) {
  Tally tally;
  std::error_code unrelated;
  if (std::filesystem::equivalent(flags.rejects, flags.file.path, unrelated)) {
    return Invalid("--rejects names the file that is being imported");
  }
  if (!flags.rejects.empty()) RETURN_IF_ERROR(tally.rejects.CopyTo(flags.rejects, file.table()));
  absl::Status status = loader.Load(file, tally);
  status.Update(tally.rejects.Report(flags.file.path));
  if (status.ok() && finish) status = finish(tally);
  const uint64_t rejected = tally.rejects.count();
  if (common.json) {
    Json result = {{"accepted", tally.accepted},
                   {"duplicates", tally.duplicates},
                   {"rejected", rejected},
                   {"errors", Json::array()}};
    for (const auto& [line, reason] : tally.rejects.examples()) {
      result["errors"].push_back({{"line", line}, {"reason", reason}});
    }
    result.update(tally.more);
    std::cout << Dump(result);
  } else {
    std::cout << tally.accepted << " accepted, " << tally.duplicates << " duplicate, " << rejected
              << " rejected";
    for (const auto& [name, count] : tally.more.items()) std::cout << ", " << count << " " << name;
    std::cout << (flags.dry_run ? " (dry run: nothing was sent)\n" : "\n");
  }
  return status.ok() && rejected > 0 ? absl::Status(kSomeRowsRejected, "") : status;
}

template <typename Message>
std::function<absl::Status(const Row&, Message&)> CatalogReader(RecordFile& file,
                                                                CatalogRows& rows) {
  return [&](const Row& row, Message& message) {
    RETURN_IF_ERROR(rows.Read(file, row, message));
    return Read(message).status();
  };
}

void NoteRepeats(const CatalogRows& rows, Tally& tally) {
  if (rows.repeated() == 0) return;
  tally.more["repeated"] = rows.repeated();
  std::cerr << "note: an id was repeated, first " << Quote(rows.first_repeated())
            << ". Its rows were joined, and where both had a value the later one stayed\n";
}

// Deletes the items that the file lacked, unless it may have lacked them by mistake.
absl::Status Retire(const Common& common, const ImportFlags& flags, const Retirement& retirement,
                    const CatalogRows& rows, Tally& tally) {
  if (tally.rejects.count() > 0) {
    std::cerr << "note: nothing was retired, because rows were rejected\n";
    return absl::OkStatus();
  }
  if (tally.accepted == 0) return Invalid("--replace retires nothing when the file has no items");
  const size_t lacking = retirement.Lacking(rows);
  const absl::Status safe = flags.force ? absl::OkStatus() : retirement.Check(lacking);
  if (flags.dry_run) {
    if (!safe.ok()) std::cerr << "note: " << safe.message() << "\n";
    tally.more["retired"] = lacking;
    return absl::OkStatus();
  }
  tally.more["retired"] = 0;
  RETURN_IF_ERROR(safe);
  v1::DeleteItemsRequest request;
  request.set_not_written_since(tally.first_write);
  ASSIGN_OR_RETURN(const auto response, Connect(common).DeleteItems(std::move(request)));
  tally.more["retired"] = response.deleted();
  return absl::OkStatus();
}

}  // namespace

absl::Status ImportEvents(const Common& common, const ImportFlags& flags) {
  auto events = EventFile::Open(flags.file);
  RETURN_IF_ERROR(Within(flags.file.path, events.status()));
  RowIds ids;
  std::optional<TenantSettings> settings;  // Asked for only if a row needs them.
  const std::function<absl::Status(const Row&, v1::Event&)> read = [&](const Row& row,
                                                                       v1::Event& event) {
    RETURN_IF_ERROR(events->Read(row, event));
    if (event.event_id().empty()) event.set_event_id(ids.Next(event));
    if (!settings && !event.behavior().empty() &&
        !std::ranges::contains(kBehaviorNames, event.behavior())) {
      const auto asked = Connect(common).GetSettings();
      if (!flags.dry_run) RETURN_IF_ERROR(asked.status());
      settings = Read(asked.value_or(v1::GetSettingsResponse()).settings())
                     .value_or(TenantUpdate{})
                     .settings;
    }
    static const TenantSettings kUsual;
    return Read(event, settings ? *settings : kUsual, Now()).status();
  };
  absl::Status status = Run(
      common, flags, events->file(),
      Loader<v1::FeedbackRequest, v1::FeedbackResponse, v1::Event>(
          common, flags.dry_run, &Client::Feedback, &v1::FeedbackRequest::mutable_events, read));
  for (const std::string& note : events->Notes()) std::cerr << "note: " << note << "\n";
  return status;
}

absl::Status ImportItems(const Common& common, const ImportFlags& flags) {
  const auto file = OpenItems(flags.file);
  RETURN_IF_ERROR(Within(flags.file.path, file.status()));
  Retirement retirement;
  if (flags.replace) RETURN_IF_ERROR(retirement.ListCatalog(Connect(common)));
  CatalogRows rows(flags.replace);
  return Run(
      common, flags, **file,
      Loader<v1::UpdateItemsRequest, v1::UpdateItemsResponse, v1::ItemUpdate>(
          common, flags.dry_run, &Client::UpdateItems, &v1::UpdateItemsRequest::mutable_items,
          CatalogReader<v1::ItemUpdate>(**file, rows)),
      [&](Tally& tally) {
        NoteRepeats(rows, tally);
        return flags.replace ? Retire(common, flags, retirement, rows, tally) : absl::OkStatus();
      });
}

absl::Status ImportUsers(const Common& common, const ImportFlags& flags) {
  const auto file = OpenUsers(flags.file);
  RETURN_IF_ERROR(Within(flags.file.path, file.status()));
  CatalogRows rows(flags.replace);
  return Run(
      common, flags, **file,
      Loader<v1::UpdateUsersRequest, v1::UpdateUsersResponse, v1::UserUpdate>(
          common, flags.dry_run, &Client::UpdateUsers, &v1::UpdateUsersRequest::mutable_users,
          CatalogReader<v1::UserUpdate>(**file, rows)),
      [&](Tally& tally) {
        NoteRepeats(rows, tally);
        return absl::OkStatus();
      });
}

}  // namespace longtail
