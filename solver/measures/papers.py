"""Where the measures come from."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Citation:
    authors: str
    title: str
    venue: str
    place: str | None = None

    def at(self, place: str) -> "Citation":
        return replace(self, place=place)

    def __str__(self) -> str:
        place = "" if self.place is None else f" {self.place}."
        return f'{self.authors}, "{self.title}", {self.venue}.{place}'


HY = Citation("S. Hanneke and L. Yang", "Bandit Learnability can be Undecidable", "COLT 2023")
AKS = Citation(
    "K. Amin, M. Kearns and U. Syed", "Bandits, Query Learning, and the Haystack Dimension", "COLT 2011"
)
ANGLUIN = Citation("D. Angluin", "Queries and Concept Learning", "Machine Learning 2, 1988")
FOSTER = Citation(
    "D. J. Foster, S. M. Kakade, J. Qian and A. Rakhlin",
    "The Statistical Complexity of Interactive Decision Making",
    "arXiv:2112.13487, 2021",
)
GAREY = Citation(
    "M. R. Garey", "Optimal Binary Identification Procedures", "SIAM Journal on Applied Mathematics 23, 1972"
)
GARIVIER_KAUFMANN = Citation(
    "A. Garivier and E. Kaufmann", "Optimal Best Arm Identification with Fixed Confidence", "COLT 2016"
)
GOLDMAN_KEARNS = Citation(
    "S. A. Goldman and M. J. Kearns",
    "On the Complexity of Teaching",
    "Journal of Computer and System Sciences 50, 1995",
)
GRAVES_LAI = Citation(
    "T. L. Graves and T. L. Lai",
    "Asymptotically Efficient Adaptive Choice of Control Laws in Controlled Markov Chains",
    "SIAM Journal on Control and Optimization 35, 1997",
)
HANNEKE = Citation("S. Hanneke", "A Bound on the Label Complexity of Agnostic Active Learning", "ICML 2007")
HANNEKE_WANG = Citation(
    "S. Hanneke and K. Wang",
    "A Complete Characterization of Learnability for Stochastic Noisy Bandits",
    "ALT 2025",
)
HANNEKE_YANG_STAR = Citation(
    "S. Hanneke and L. Yang",
    "Minimax Analysis of Active Learning",
    "Journal of Machine Learning Research 16, 2015",
)
HEGEDUS = Citation(
    "T. Hegedűs", "Generalized Teaching Dimensions and the Query Complexity of Learning", "COLT 1995"
)
KEARNS_SCHAPIRE = Citation(
    "M. J. Kearns and R. E. Schapire",
    "Efficient Distribution-Free Learning of Probabilistic Concepts",
    "Journal of Computer and System Sciences 48, 1994",
)
LI_KAMATH_FOSTER_SREBRO = Citation(
    "G. Li, P. Kamath, D. J. Foster and N. Srebro", "Understanding the Eluder Dimension", "NeurIPS 2022"
)
LITTLESTONE = Citation(
    "N. Littlestone",
    "Learning Quickly When Irrelevant Attributes Abound: A New Linear-Threshold Algorithm",
    "Machine Learning 2, 1988",
)
MORET_SHAPIRO = Citation(
    "B. M. E. Moret and H. D. Shapiro",
    "On Minimizing a Set of Tests",
    "SIAM Journal on Scientific and Statistical Computing 6, 1985",
)
RUSSO_VAN_ROY = Citation(
    "D. Russo and B. Van Roy",
    "Eluder Dimension and the Sample Complexity of Optimistic Exploration",
    "NeurIPS 2013",
)
VAPNIK_CHERVONENKIS = Citation(
    "V. N. Vapnik and A. Ya. Chervonenkis",
    "On the Uniform Convergence of Relative Frequencies of Events to Their Probabilities",
    "Theory of Probability and Its Applications 16, 1971",
)
ZILLES = Citation(
    "S. Zilles, S. Lange, R. Holte and M. Zinkevich",
    "Models of Cooperative Teaching and Learning",
    "Journal of Machine Learning Research 12, 2011",
)
