"""implicit's ALS and item kNN on the same splits, at the best of several settings each."""

from collections import Counter

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from tests import measure

WEIGHTS = {"view": 1, "click": 1, "favorite": 2, "cart": 3, "purchase": 5}


class Peers:
    def __init__(self, data_set):
        self.users, self.items = {}, {}
        cells = Counter()
        for row in measure.rows(f"{data_set}/train.csv.gz"):
            user = self.users.setdefault(row["user_id"], len(self.users))
            item = self.items.setdefault(row["item_id"], len(self.items))
            if row["behavior"] in WEIGHTS:
                cells[user, item] += WEIGHTS[row["behavior"]]
        shape = (len(self.users), len(self.items))
        self.matrix = csr_matrix(
            (list(cells.values()), tuple(zip(*cells, strict=True))), shape, float
        )
        self.names = list(self.items)

    def scorers(self):
        """Yields a family's name, and a function from a user's row number to all items' scores."""
        threadpool_limits(1, "blas")
        for factors, alpha, l2 in [(64, 1, 10), (64, 5, 50), (128, 2, 30)]:
            als = AlternatingLeastSquares(factors, l2, alpha, random_state=1)
            als.fit(self.matrix, show_progress=False)
            yield "ALS", lambda user, als=als: als.item_factors @ als.user_factors[user]
        for knn in [CosineRecommender(20), CosineRecommender(100), BM25Recommender(100)]:
            knn.fit(self.matrix, show_progress=False)
            yield (
                "item kNN",
                lambda user, knn=knn: (self.matrix[user] @ knn.similarity).toarray()[0],
            )

    def lists(self, score, users, top, left_out):
        """A user whom the model never met gets the most popular items."""
        popular = np.asarray(self.matrix.sum(axis=0))[0]
        lists = {}
        for user in users:
            scores = np.array(score(self.users[user]) if user in self.users else popular)
            scores[[self.items[item] for item in left_out.get(user, ())]] = -np.inf
            best = np.argpartition(-scores, top)[:top]
            lists[user] = [self.names[item] for item in best[np.argsort(-scores[best])]]
        return lists
