#include "client/cli/read_all.h"

#include <iostream>
#include <map>

#include "client/cli/output.h"
#include "client/cli/rejects.h"
#include "client/formats/catalog_file.h"
#include "core/base/clock.h"
#include "core/base/status.h"
#include "formats/event_file.h"
#include "proto/convert/api.h"

namespace longtail {
namespace {

absl::Status ReadRows(RecordFile& file, const std::function<absl::Status(const Row&)>& read) {
  Progress progress("reading");
  Rejects rejects;
  Row row;
  for (uint64_t rows = 0;; ++rows) {
    ASSIGN_OR_RETURN(const bool more, file.Next(row));
    if (!more) {
      progress.Clear();
      RETURN_IF_ERROR(rejects.Report(file.options().path));
      return rows > rejects.count() ? absl::OkStatus() : Invalid("has no row that can be used");
    }
    const absl::Status status = read(row);
    if (absl::IsInvalidArgument(status)) {
      rejects.Add(row, std::string(status.message()));
    } else if (!status.ok()) {
      return Within(absl::StrCat("line ", row.line), status);
    }
    if (rows % 4096 == 0) progress.Update(file.table().Progress());
  }
}

}  // namespace

absl::Status ReadEvents(const FileOptions& options, const std::function<void(Event)>& visit) {
  auto events = EventFile::Open(options);
  RETURN_IF_ERROR(Within(options.path, events.status()));
  const Micros now = Now();
  v1::Event message;
  return Within(options.path, ReadRows(events->file(), [&](const Row& row) -> absl::Status {
                  message.Clear();
                  RETURN_IF_ERROR(events->Read(row, message));
                  ASSIGN_OR_RETURN(Event event, Read(message, {}, now));
                  visit(std::move(event));
                  return absl::OkStatus();
                }));
}

absl::Status ReadItems(const FileOptions& options, const std::function<void(Item)>& visit) {
  const auto file = OpenItems(options);
  RETURN_IF_ERROR(Within(options.path, file.status()));
  CatalogRows rows;
  std::map<std::string, Item> items;  // An id may have several rows.
  return Within(options.path, ReadRows(**file, [&](const Row& row) -> absl::Status {
                  v1::ItemUpdate message;
                  RETURN_IF_ERROR(rows.Read(**file, row, message));
                  ASSIGN_OR_RETURN(const ItemUpdate update, Read(message));
                  Item& item = items[update.id];
                  visit(item = update.Applied(item));
                  return absl::OkStatus();
                }));
}

}  // namespace longtail
