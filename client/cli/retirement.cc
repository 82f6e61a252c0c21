#include "client/cli/retirement.h"

#include <algorithm>
#include <format>

namespace longtail {

absl::Status Retirement::ListCatalog(const Client& client) {
  v1::ListItemsRequest request;
  do {
    ASSIGN_OR_RETURN(const v1::ListItemsResponse page, client.ListItems(request));
    for (const v1::Item& item : page.items()) ids_.push_back(item.item_id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

size_t Retirement::Lacking(const CatalogRows& rows) const {
  return std::ranges::count_if(ids_, [&](const std::string& id) { return !rows.Has(id); });
}

absl::Status Retirement::Check(size_t lacking) const {
  if (5 * lacking <= ids_.size()) return absl::OkStatus();
  return absl::FailedPreconditionError(std::format(
      "the file lacks {} of the catalogue's {} items, which is over a fifth, so --replace "
      "retires nothing. If the file is whole, add --force",
      lacking, ids_.size()));
}

}  // namespace longtail
