"""How the decision rules are named and explained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RuleText:
    name: str
    short: str
    formula: str
    explanation: str


RULE_TEXTS = {
    "riemannian": RuleText(
        "Riemannian prior",
        "Riemannian",
        "score = −d² / 2γ² − log Z(γ)",
        "Each class is a Gaussian G on this plane, with a centre and a dispersion γ; d is the "
        "distance to that centre. The densest G wins (Said, Bombrun and Berthoumieu, 2014).",
    ),
    "nearest": RuleText(
        "Nearest centre",
        "Nearest",
        "score = −d²",
        "The nearest centre wins, as if every class had the same γ.",
    ),
    "conjugate": RuleText(
        "Conjugate prior",
        "Conjugate",
        "score = log NIG(μ, σ² | μ₀, κ, α, β)",
        "The densest normal-inverse-gamma prior wins: the classical Bayesian choice.",
    ),
    "euclidean": RuleText(
        "Euclidean distance",
        "Euclidean",
        "score = −(Δμ² + Δσ²)",
        "The nearest class average (+) wins, measured with a ruler in μ and σ. A baseline.",
    ),
    "anisotropic": RuleText(
        "Anisotropic prior",
        "Anisotropic",
        "score = −v · Γ⁻¹v / 2 − log Z(Γ)",
        "A G that may stretch in one direction; v = log(z̄, z). Ours, not in the paper.",
    ),
    "mixture": RuleText(
        "Mixture prior",
        "Mixture",
        "score = log Σ wₖ G(z̄ₖ, γₖ)",
        "Several G for a class with several lumps, their number by BIC. Ours, not in the paper.",
    ),
    "joint": RuleText(
        "Joint prior",
        "Joint",
        "score = log t₄(v | Σ)",
        "A heavy-tailed law for v = log(z̄, z). Where there are several bands, one law spans them "
        "all, so that they may depend on each other. Ours, not in the paper.",
    ),
}

RULE_OPTIONS = {text.name: rule for rule, text in RULE_TEXTS.items()}
