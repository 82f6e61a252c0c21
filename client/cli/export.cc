#include <nlohmann/json.hpp>

#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "client/formats/vowpal.h"
#include "core/base/status.h"

namespace longtail {
namespace {

// A page's rows are its first field. Converting them together spares Protobuf much of its work.
std::string JsonLines(const google::protobuf::Message& page) {
  const Json json = ToJson(page);
  std::string lines;
  for (const Json& row : json.at(page.GetDescriptor()->field(0)->name())) lines += Dump(row);
  return lines;
}

template <typename Request, typename Response, typename Format = decltype(&JsonLines)>
absl::Status Export(const Common& common, const ExportFlags& flags,
                    absl::StatusOr<Response> (Client::*call)(Request) const,
                    Format format = JsonLines) {
  const Client client = Connect(common);
  Request request;
  // Asked for before the file is opened, so that a server that is down costs no earlier export.
  ASSIGN_OR_RETURN(Response page, (client.*call)(request));
  ASSIGN_OR_RETURN(const auto out, OpenOutput(flags.path));
  Progress progress("exporting");
  for (uint64_t count = 0; *out;) {
    *out << format(page);
    count += Response::GetReflection()->FieldSize(page, Response::descriptor()->field(0));
    progress.Update(0, absl::StrCat(count, " rows"));
    if (page.next_page_token().empty()) break;
    request.set_page_token(page.next_page_token());
    ASSIGN_OR_RETURN(page, (client.*call)(request));
  }
  return CloseOutput(flags.path, *out);
}

}  // namespace

absl::Status ExportEvents(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ExportEvents);
}
absl::Status ExportItems(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ListItems);
}
absl::Status ExportUsers(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ListUsers);
}
absl::Status ExportEmbeddings(const Common& common, const ExportFlags& flags) {
  return Export(common, flags, &Client::ExportEmbeddings);
}

absl::Status ExportDecisions(const Common& common, const ExportFlags& flags) {
  if (flags.format != "vw") return Export(common, flags, &Client::ExportDecisions);
  return Export(common, flags, &Client::ExportDecisions,
                [](const v1::ExportDecisionsResponse& page) {
                  std::string text;
                  for (const v1::Decision& decision : page.decisions()) text += ToVowpal(decision);
                  return text;
                });
}

}  // namespace longtail
