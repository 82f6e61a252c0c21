#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/engine/validation.h"
#include "proto/convert/api.h"
#include "proto/convert/tokens.h"
#include "server/rpc/handlers.h"

// What the handlers have in common.
namespace longtail {

template <typename Request>
absl::StatusOr<std::shared_ptr<const Tenant>> TenantOf(const Node& node, const Request& request) {
  ASSIGN_OR_RETURN(const std::string name, ReadTenant(request.tenant()));
  return node.tenants().FindOrEmpty(name);
}

// Logs a change to the request's tenant. Once it is folded, calls `report` and then `done`.
template <typename Request>
absl::Status Commit(Node& node, const Request& request, Change change, const Done& done,
                    std::function<void(const Outcome&)> report) {
  ASSIGN_OR_RETURN(std::string tenant, ReadTenant(request.tenant()));
  RETURN_IF_ERROR(node.tenants().CheckRoom("tenant", tenant));
  return node.journal.Append(
      {std::move(tenant), std::move(change)}, request.ByteSizeLong(),
      [done, report = std::move(report)](const absl::StatusOr<Outcome>& outcome) {
        if (outcome.ok()) report(*outcome);
        done(outcome.status());
      });
}

// Commits the rows of a batch that `read` takes, as one change of type Batch. The response lists
// the others, with any that the fold refuses.
template <typename Batch, typename Request, typename Rows, typename Response, typename ReadRow>
absl::Status CommitRows(Node& node, const Request& request, std::string_view field,
                        const Rows& rows, const ReadRow& read, Response& response,
                        const Done& done) {
  RETURN_IF_ERROR(CheckSize(field, rows.size(), limits::kBatch));
  const auto reject = [&response](int index, const std::string& reason) {
    v1::Rejection& rejection = *response.add_rejected();
    rejection.set_index(index);
    rejection.set_reason(reason);
  };
  std::vector<typename decltype(read(rows[0]))::value_type> valid;
  std::vector<int> indices;
  valid.reserve(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    if (auto row = read(rows[i]); row.ok()) {
      valid.push_back(*std::move(row));
      indices.push_back(i);
    } else {
      reject(i, std::string(row.status().message()));
    }
  }
  if (valid.empty()) {
    done(ReadTenant(request.tenant()).status());
    return absl::OkStatus();
  }
  return Commit(node, request, Batch{std::move(valid)}, done,
                [&response, reject, indices = std::move(indices)](const Outcome& outcome) {
                  response.set_sync_token(NumberToken(kSyncPurpose, outcome.time));
                  response.set_accepted(static_cast<int32_t>(outcome.accepted));
                  if constexpr (requires { response.duplicates(); }) {
                    response.set_duplicates(static_cast<int32_t>(outcome.duplicates));
                  }
                  for (const Rejection& rejection : outcome.rejected) {
                    reject(indices[rejection.index], rejection.reason);
                  }
                  std::sort(response.mutable_rejected()->pointer_begin(),
                            response.mutable_rejected()->pointer_end(),
                            [](const v1::Rejection* a, const v1::Rejection* b) {
                              return a->index() < b->index();
                            });
                });
}

}  // namespace longtail
