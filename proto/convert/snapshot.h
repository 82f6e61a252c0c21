#pragma once

#include <functional>
#include <vector>

#include "core/engine/tenant.h"
#include "longtail/storage/v1/snapshot.pb.h"
#include "proto/convert/records.h"

// All tenants' state as a sequence of small parts, so that neither writing nor reading a snapshot
// needs a second copy of it in memory.
namespace longtail {

// `next` gives an empty part to fill. Nothing may be folded meanwhile.
void PackTenants(const Tenants& tenants, const std::function<stored::Part&()>& next);

// A hash of a tenant's facts, as 16 hexadecimal digits. Nothing may be folded meanwhile.
std::string DigestFacts(const Tenant& tenant);

// Rebuilds tenants from their parts, in order.
class TenantsBuilder {
 public:
  // `time` is the log's time at the snapshot.
  TenantsBuilder(Tenants& tenants, Micros time) : tenants_(tenants), time_(time) {}

  absl::Status Add(const stored::Part& part);

 private:
  absl::Status StartTenant(const stored::TenantStart& in);
  void AddUser(const stored::UserEntry& in);
  void AddCrowd(const stored::Crowd& in);
  void AddLearnedItem(const stored::LearnedItem& in);
  void FinishModel(const stored::ModelEnd& in);

  Tenants& tenants_;
  Micros time_;
  std::shared_ptr<Tenant> tenant_;
  std::shared_ptr<Guarded<Scenario>> scenario_;
  Matrix embeddings_;
  Neighbors neighbors_;
};

}  // namespace longtail
