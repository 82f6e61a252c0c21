#include <nlohmann/json.hpp>

#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/formats/vowpal.h"
#include "core/base/status.h"

namespace longtail {
namespace {

std::string JsonLine(const google::protobuf::Message& row) { return Dump(ToJson(row)); }

template <typename Request, typename Response, typename Row, typename Format>
absl::Status Export(const Common& common, const ExportFlags& flags,
                    absl::StatusOr<Response> (Client::*call)(Request) const,
                    const google::protobuf::RepeatedPtrField<Row>& (Response::*rows)() const,
                    Format format) {
  const Client client = Connect(common);
  Request request;
  // Asked for before the file is opened, so that a server that is down costs no earlier export.
  ASSIGN_OR_RETURN(Response page, (client.*call)(request));
  ASSIGN_OR_RETURN(const auto out, OpenOutput(flags.path));
  Progress progress("exporting");
  for (uint64_t count = 0; *out;) {
    for (const Row& row : (page.*rows)()) *out << format(row);
    progress.Update(0, absl::StrCat(count += (page.*rows)().size(), " rows"));
    if (page.next_page_token().empty()) break;
    request.set_page_token(page.next_page_token());
    ASSIGN_OR_RETURN(page, (client.*call)(request));
  }
  return CloseOutput(flags.path, *out);
}

}  // namespace

absl::Status ExportEvents(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ExportEvents, &v1::ExportEventsResponse::events, JsonLine);
}
absl::Status ExportItems(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ListItems, &v1::ListItemsResponse::items, JsonLine);
}
absl::Status ExportUsers(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ListUsers, &v1::ListUsersResponse::users, JsonLine);
}
absl::Status ExportEmbeddings(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ExportEmbeddings, &v1::ExportEmbeddingsResponse::embeddings,
                JsonLine);
}

absl::Status ExportDecisions(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ExportDecisions, &v1::ExportDecisionsResponse::decisions,
                [&](const v1::Decision& decision) {
                  return flags.format == "vw" ? ToVowpal(decision) : JsonLine(decision);
                });
}

}  // namespace longtail
