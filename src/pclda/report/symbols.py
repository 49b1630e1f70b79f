"""Characters and the TeX commands for them. LaTeX has all of these without any package."""

import unicodedata


def _greek(case: str, names: str) -> dict[str, str]:
    """Unicode spells lambda without its b."""
    return {
        name: unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
        for name in names.split()
    }


def _pairs(listing: str) -> dict[str, str]:
    return {entry[1:]: entry[0] for entry in listing.split()}


#: By command, the character that it gives in mathematics.
MATH_SYMBOLS = (
    _greek("SMALL", "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau")
    | _greek("SMALL", "upsilon phi chi psi omega")
    | _greek("CAPITAL", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")
    | _pairs("ϵvarepsilon ϑvartheta ϖvarpi ϱvarrho ςvarsigma ϕvarphi ℓell ∞infty ∂partial ∇nabla ∅emptyset ′prime")
    | _pairs("±pm ∓mp ×times ÷div ·cdot ∗ast ⋆star ∘circ •bullet ⊕oplus ⊗otimes ∪cup ∩cap ∧wedge ∨vee †dagger")
    | _pairs("≤le ≤leq ≥ge ≥geq ≠ne ≠neq ≈approx ∼sim ≃simeq ≡equiv ≍asymp ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset")
    | _pairs("⊆subseteq ⊥perp ⊤top →to →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ↑uparrow ↓downarrow")
    | _pairs("∑sum ∏prod ∫int √surd ‖Vert ⟨langle ⟩rangle …ldots ⋯cdots ∀forall ∃exists ¬neg ‡ddagger ℏhbar")
)

#: By command, the combining character for an accent in mathematics.
MATH_ACCENTS = {
    **{"widehat": "\u0302", "hat": "\u0302", "widetilde": "\u0303", "tilde": "\u0303", "overline": "\u0305"},
    **{"bar": "\u0304", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c", "breve": "\u0306", "vec": "\u20d7"},
    **{"acute": "\u0301", "grave": "\u0300"},
}
