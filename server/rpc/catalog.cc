#include "server/rpc/writes.h"

namespace longtail {
namespace {

template <typename Ids>
absl::StatusOr<std::vector<std::string>> ReadIds(std::string_view field, const Ids& given) {
  std::vector<std::string> ids(given.begin(), given.end());
  RETURN_IF_ERROR(CheckIds(field, ids, limits::kBatch));
  return ids;
}

// Keeps a response within the size of message that the server itself would take.
absl::Status Spend(size_t& bytes, const google::protobuf::Message& row) {
  bytes += row.ByteSizeLong();
  if (bytes < limits::kMessageBytes) return absl::OkStatus();
  return Invalid("the answer would be over ", limits::kMessageBytes, " bytes; ask for fewer ids");
}

}  // namespace

absl::Status Handle(Node& node, const v1::UpsertItemsRequest& request,
                    v1::UpsertItemsResponse& response, const Done& done) {
  const auto read = [](const v1::Item& item) { return Read(item); };
  return CommitRows<ItemUpserts>(node, request, "items", request.items(), read, response, done);
}

absl::Status Handle(Node& node, const v1::GetItemsRequest& request,
                    v1::GetItemsResponse& response) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  ASSIGN_OR_RETURN(const auto ids, ReadIds("item_ids", request.item_ids()));
  const Tenant& tenant = node.tenants().FindOrEmpty(name);
  size_t bytes = 0;
  for (const std::string& id : ids) {
    const auto catalog = tenant.catalog.Read();
    const auto item = catalog->Find(id);
    if (!item || (*catalog)[*item].standing != Standing::kListed) continue;
    Write((*catalog)[*item].item, *response.add_items());
    RETURN_IF_ERROR(Spend(bytes, *response.items().rbegin()));
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::DeleteItemsRequest& request,
                    v1::DeleteItemsResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(auto ids, ReadIds("item_ids", request.item_ids()));
  return Commit(node, request, ItemDeletions{std::move(ids)}, done, [&](const Outcome& outcome) {
    response.set_deleted(static_cast<int32_t>(outcome.accepted));
  });
}

absl::Status Handle(Node& node, const v1::UpsertUsersRequest& request,
                    v1::UpsertUsersResponse& response, const Done& done) {
  const auto read = [](const v1::User& user) { return Read(user); };
  return CommitRows<UserUpserts>(node, request, "users", request.users(), read, response, done);
}

absl::Status Handle(Node& node, const v1::GetUsersRequest& request,
                    v1::GetUsersResponse& response) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  ASSIGN_OR_RETURN(const auto ids, ReadIds("user_ids", request.user_ids()));
  const Tenant& tenant = node.tenants().FindOrEmpty(name);
  size_t bytes = 0;
  for (const std::string& id : ids) {
    const auto users = tenant.users.Read();
    const auto user = users->Find(Visitor{.user_id = id}.Key());
    if (!user) continue;
    Write(User{id, users->AttributesOf(*user)}, *response.add_users());
    RETURN_IF_ERROR(Spend(bytes, *response.users().rbegin()));
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::DeleteUserRequest& request,
                    v1::DeleteUserResponse& response, const Done& done) {
  RETURN_IF_ERROR(CheckId("user_id", request.user_id()));
  return Commit(node, request, UserDeletion{request.user_id()}, done,
                [&](const Outcome& outcome) { response.set_deleted(outcome.accepted > 0); });
}

}  // namespace longtail
