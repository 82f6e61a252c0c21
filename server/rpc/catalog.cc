#include "server/rpc/common.h"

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

absl::Status Handle(Node& node, const v1::UpdateItemsRequest& request,
                    v1::UpdateItemsResponse& response, const Done& done) {
  const auto read = [](const v1::ItemUpdate& update) { return Read(update); };
  return CommitRows<ItemUpdates>(node, request, "items", request.items(), read, response, done);
}

absl::Status Handle(Node& node, const v1::GetItemsRequest& request,
                    v1::GetItemsResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  ASSIGN_OR_RETURN(const auto ids, ReadIds("item_ids", request.item_ids()));
  size_t bytes = 0;
  for (const std::string& id : ids) {
    const auto catalog = tenant->catalog.Read();
    const auto item = catalog->Find(id);
    if (!item || (*catalog)[*item].standing != Standing::kListed) continue;
    Write((*catalog)[*item].item, *response.add_items());
    RETURN_IF_ERROR(Spend(bytes, *response.items().rbegin()));
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::DeleteItemsRequest& request,
                    v1::DeleteItemsResponse& response, const Done& done) {
  ItemDeletions deletions;
  ASSIGN_OR_RETURN(deletions.item_ids, ReadIds("item_ids", request.item_ids()));
  if (!request.not_written_since().empty()) {
    ASSIGN_OR_RETURN(deletions.written_before, OpenNumberToken("not_written_since", kSyncPurpose,
                                                               request.not_written_since()));
  }
  return Commit(node, request, std::move(deletions), done, [&](const Outcome& outcome) {
    response.set_deleted(static_cast<int32_t>(outcome.accepted));
  });
}

absl::Status Handle(Node& node, const v1::UpsertUsersRequest& request,
                    v1::UpsertUsersResponse& response, const Done& done) {
  const auto read = [](const v1::User& user) { return Read(user); };
  return CommitRows<UserUpserts>(node, request, "users", request.users(), read, response, done);
}

absl::Status Handle(Node& node, const v1::UpdateUsersRequest& request,
                    v1::UpdateUsersResponse& response, const Done& done) {
  const auto read = [](const v1::UserUpdate& update) { return Read(update); };
  return CommitRows<UserUpdates>(node, request, "users", request.users(), read, response, done);
}

absl::Status Handle(Node& node, const v1::GetUsersRequest& request,
                    v1::GetUsersResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  ASSIGN_OR_RETURN(const auto ids, ReadIds("user_ids", request.user_ids()));
  size_t bytes = 0;
  for (const std::string& id : ids) {
    const auto users = tenant->users.Read();
    const auto user = users->Find(Visitor{.user_id = id}.Key());
    if (!user) continue;
    Write(User{id, users->AttributesOf(*user)}, *response.add_users());
    RETURN_IF_ERROR(Spend(bytes, *response.users().rbegin()));
  }
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::MergeUsersRequest& request,
                    v1::MergeUsersResponse& response, const Done& done) {
  RETURN_IF_ERROR(CheckId("from_user_id", request.from_user_id()));
  RETURN_IF_ERROR(CheckId("into_user_id", request.into_user_id()));
  return Commit(node, request, UserMerge{request.from_user_id(), request.into_user_id()}, done,
                [&](const Outcome& outcome) {
                  response.set_moved_events(static_cast<int32_t>(outcome.accepted));
                });
}

absl::Status Handle(Node& node, const v1::DeleteUserRequest& request,
                    v1::DeleteUserResponse& response, const Done& done) {
  const Visitor visitor{request.user_id(), request.session_id()};
  if (visitor.user_id.empty() == visitor.session_id.empty()) {
    return Invalid("give one of user_id and session_id");
  }
  RETURN_IF_ERROR(CheckOptionalId("user_id", visitor.user_id));
  RETURN_IF_ERROR(CheckOptionalId("session_id", visitor.session_id));
  return Commit(node, request, UserDeletion{visitor}, done,
                [&](const Outcome& outcome) { response.set_deleted(outcome.accepted > 0); });
}

}  // namespace longtail
