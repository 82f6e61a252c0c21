#include <nlohmann/json.hpp>

#include "client/cli/output.h"
#include "client/cli/remote.h"
#include "core/base/status.h"

namespace longtail {

absl::Status ExportDecisions(const Common& common, const ExportFlags& flags) {
  const Client client = Connect(common);
  ASSIGN_OR_RETURN(const auto out, OpenOutput(flags.path));
  Progress progress("exporting");
  v1::ExportDecisionsRequest request;
  uint64_t rows = 0;
  do {
    ASSIGN_OR_RETURN(const auto page, client.ExportDecisions(request));
    for (const v1::Decision& decision : page.decisions()) *out << Dump(ToJson(decision));
    progress.Update(0, absl::StrCat(rows += page.decisions_size(), " rows"));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && *out);
  return CloseOutput(flags.path, *out);
}

}  // namespace longtail
