"""The attacks and membership methods, by the names that settings and results use, in the order shown."""

ATTACK_NAMES = (
    "singling_out_univariate",
    "singling_out_multivariate",
    "linkability",
    "inference",
    "membership",
    "completion",
)
# Each is a file in attacks/membership.
METHOD_NAMES = (
    "nearest",
    "span",
    "mahalanobis",
    "value_reuse",
    "value_gap",
    "mean_tracing",
    "class_tracing",
    "variance_tracing",
    "peak",
    "windows",
    "sorted_values",
    "record_linkage",
)
