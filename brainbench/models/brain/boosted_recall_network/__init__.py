"""A Recall Network whose edges' votes are boosted. The paper proposes it; the method is ours."""
