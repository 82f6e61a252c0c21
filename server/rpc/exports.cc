// The calls that read a tenant's data out, most of them a page at a time.

#include <ranges>

#include "proto/convert/lists.h"
#include "server/rpc/common.h"

namespace longtail {
namespace {

// Calls `add` with each place from the token's up to `end`, until the page is large. It returns
// about how many bytes it added.
template <typename Request, typename Response>
absl::Status FillPage(const Request& request, size_t end, Response& response,
                      const std::function<size_t(uint32_t)>& add) {
  constexpr size_t kPageBytes = 1 << 20;
  const std::string& purpose = Request::descriptor()->name();
  ASSIGN_OR_RETURN(uint64_t place, OpenNumberToken("page_token", purpose, request.page_token()));
  for (size_t bytes = 0; place < end && bytes < kPageBytes; ++place) bytes += 1 + add(place);
  if (place < end) response.set_next_page_token(NumberToken(purpose, place));
  return absl::OkStatus();
}

size_t AddEvents(const Tenant& tenant, const Visitor& visitor, std::span<const Action> actions,
                 google::protobuf::RepeatedPtrField<v1::Event>& events) {
  size_t bytes = 0;
  const auto catalog = tenant.catalog.Read();
  for (const Action& action : actions) {
    Write(visitor, action, *catalog, *events.Add());
    bytes += events.rbegin()->ByteSizeLong();
  }
  return bytes;
}

size_t AddHistory(const Tenant& tenant, UserIndex user,
                  google::protobuf::RepeatedPtrField<v1::Event>& events) {
  const Visitor visitor = Visitor::OfKey(tenant.users.Read()->Key(user));
  const std::vector history(std::from_range, tenant.histories.Read()->Of(user));
  return AddEvents(tenant, visitor, history, events);
}

void AddDecisions(const Tenant& tenant, const std::vector<KeptDecision>& found,
                  google::protobuf::RepeatedPtrField<v1::Decision>& decisions) {
  for (const KeptDecision& kept : found) {
    if (kept.round.time < tenant.counters.Read()->born ||
        tenant.users.Read()->IsErased(kept.decision.visitor, kept.round.time)) {
      continue;
    }
    Write(kept, *tenant.catalog.Read(), *decisions.Add());
  }
}

absl::Status ExportUser(const Node& node, const std::string& name, const std::string& user_id,
                        v1::ExportUserResponse& response) {
  const auto tenant = node.tenants().FindOrEmpty(name);
  const std::string key = Visitor{user_id}.Key();
  const std::optional<UserIndex> user = tenant->users.Read()->Find(key);
  const std::vector<std::string> keys = tenant->users.Read()->KeysOf(key);
  if (user) {
    Write(User{Visitor::OfKey(keys[0]).user_id, tenant->users.Read()->AttributesOf(*user)},
          *response.mutable_user());
    AddHistory(*tenant, *user, *response.mutable_events());
  }
  for (const std::string& alias : std::span(keys).subspan(1)) {
    const Visitor visitor = Visitor::OfKey(alias);
    visitor.user_id.empty() ? response.add_session_ids(visitor.session_id)
                            : response.add_merged_user_ids(visitor.user_id);
  }
  if (!node.tenants().Find(name)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto decisions, node.state->decisions().ListOf(name, keys));
  AddDecisions(*tenant, decisions, *response.mutable_decisions());
  return absl::OkStatus();
}

absl::Status ExportDecisions(const Node& node, const std::string& name, uint64_t from,
                             v1::ExportDecisionsResponse& response) {
  const auto tenant = node.tenants().Find(name);
  if (!tenant) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Decisions::Page page,
                   node.state->decisions().List(name, static_cast<Micros>(from)));
  AddDecisions(*tenant, page.decisions, *response.mutable_decisions());
  if (page.next) response.set_next_page_token(NumberToken("decisions", *page.next));
  return absl::OkStatus();
}

}  // namespace

absl::Status Handle(Node& node, const v1::ListItemsRequest& request,
                    v1::ListItemsResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  const size_t items = tenant->catalog.Read()->size();
  return FillPage(request, items, response, [&](uint32_t item) -> size_t {
    const auto catalog = tenant->catalog.Read();
    if ((*catalog)[ItemIndex{item}].standing != Standing::kListed) return 0;
    Write((*catalog)[ItemIndex{item}].item, *response.add_items());
    return response.items().rbegin()->ByteSizeLong();
  });
}

absl::Status Handle(Node& node, const v1::ListUsersRequest& request,
                    v1::ListUsersResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  const size_t count = tenant->users.Read()->size();
  return FillPage(request, count, response, [&](uint32_t user) -> size_t {
    const auto users = tenant->users.Read();
    const std::string id = Visitor::OfKey(users->Key(UserIndex{user})).user_id;
    if (id.empty()) return 0;
    Write(User{id, users->AttributesOf(UserIndex{user})}, *response.add_users());
    return response.users().rbegin()->ByteSizeLong();
  });
}

absl::Status Handle(Node& node, const v1::ExportEventsRequest& request,
                    v1::ExportEventsResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  // The first places are those of the anonymous events, in slices, and each later one is a user's.
  constexpr size_t kSlice = 4096;
  constexpr size_t kSlices = Histories::kAnonymousCap / kSlice;
  const size_t users = tenant->users.Read()->size();
  return FillPage(request, kSlices + users, response, [&](uint32_t place) {
    if (place >= kSlices) {
      return AddHistory(*tenant, static_cast<UserIndex>(place - kSlices),
                        *response.mutable_events());
    }
    const auto slice = tenant->histories.Read()->anonymous() | std::views::drop(place * kSlice) |
                       std::views::take(kSlice) | std::ranges::to<std::vector>();
    return AddEvents(*tenant, {}, slice, *response.mutable_events());
  });
}

absl::Status Handle(Node& node, const v1::ExportEmbeddingsRequest& request,
                    v1::ExportEmbeddingsResponse& response) {
  ASSIGN_OR_RETURN(const auto tenant, TenantOf(node, request));
  const std::shared_ptr<const Model> model = tenant->PinModel();
  // Vectors of two trainings are in unrelated spaces, so the token says which it belongs to.
  const std::string training = absl::StrCat(model->fitted_actions, ".");
  if (!request.page_token().empty() && !request.page_token().starts_with(training)) {
    return absl::FailedPreconditionError(
        "the model was trained afresh since page_token was given; start again");
  }
  v1::ExportEmbeddingsRequest plain = request;
  plain.mutable_page_token()->erase(0, training.size());
  const Matrix& vectors = model->sources.embeddings->index.vectors();
  RETURN_IF_ERROR(FillPage(plain, vectors.rows(), response, [&](uint32_t item) -> size_t {
    const auto catalog = tenant->catalog.Read();
    if ((*catalog)[ItemIndex{item}].standing != Standing::kListed) return 0;
    v1::Embedding& embedding = *response.add_embeddings();
    embedding.set_item_id((*catalog)[ItemIndex{item}].item.id);
    embedding.mutable_vector()->Assign(vectors[item].begin(), vectors[item].end());
    return embedding.ByteSizeLong();
  }));
  if (!response.next_page_token().empty()) response.mutable_next_page_token()->insert(0, training);
  return absl::OkStatus();
}

absl::Status Handle(Node& node, const v1::ExportUserRequest& request,
                    v1::ExportUserResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  RETURN_IF_ERROR(CheckId("user_id", request.user_id()));
  return node.journal.Sync(
      [&, name, done] { done(ExportUser(node, name, request.user_id(), response)); });
}

absl::Status Handle(Node& node, const v1::ExportDecisionsRequest& request,
                    v1::ExportDecisionsResponse& response, const Done& done) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  ASSIGN_OR_RETURN(const uint64_t from,
                   OpenNumberToken("page_token", "decisions", request.page_token()));
  return node.journal.Sync(
      [&, name, from, done] { done(ExportDecisions(node, name, from, response)); });
}

}  // namespace longtail
