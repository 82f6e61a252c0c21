#pragma once

#include <span>

#include "core/base/matrix.h"
#include "core/history/histories.h"
#include "core/retrieval/retrieval.h"

namespace longtail {

// The columns that the blend reads. Each is ln(1 + a non-negative amount) unless it says otherwise.
// A stored blend means nothing under another list, so any change here bumps kSignalsVersion.
enum Signal : uint8_t {
  kConstant,  // 1
  // The user with this item.
  kOwnViews,
  kOwnClicks,
  kOwnFavorites,
  kOwnCarts,
  kOwnPurchases,
  kOwnRefusals,
  kOwnAny,
  kOwnConfidence,
  kOwnImmediate,
  kOwnLasting,
  kOwnLastAge,
  kOwnFirstAge,
  kOwnDays,
  kOwnDaysAgo,
  kOwnShareOfDays,
  kOwnPlace,
  kOwnOverdue,
  // Co-occurrence with the history, as it is and over the best candidate's.
  kCompanyAny,
  kCompanyGoal,
  kCompanyRecent,
  kCompanyVotes,
  kRelativeAny,
  kRelativeGoal,
  kRelativeRecent,
  // Signed: the embedding score, and the same in standard deviations among the candidates.
  kEmbedding,
  kRelativeEmbedding,
  // The item.
  kItemViews,
  kItemClicks,
  kItemFavorites,
  kItemCarts,
  kItemPurchases,
  kItemRefusals,
  kItemHour,
  kItemDay,
  kItemFortnight,
  kItemRepeatRate,
  kItemConversion,
  kItemAge,
  kItemIdle,
  kTraitAffinity,
  kTraitAppeal,
  // The user. These are the same for all candidates, and act through the hidden layer.
  kUserItems,
  kUserGoals,
  kUserIdle,
  kUserDays,
  kUserRepeatRate,
  kUserOpenCarts,
  kSignals,
};

inline constexpr uint32_t kSignalsVersion = 1;

// A row for each candidate. `tallies` are the candidates' own, and may be newer than the sources.
Matrix ComputeSignals(const Retrieval& retrieval, std::span<const ItemIndex> candidates,
                      std::span<const ItemTally> tallies);

// Leaves each row as it would be if the user's history had nothing to do with the item.
void ClearPersonalSignals(Matrix& signals);

}  // namespace longtail
