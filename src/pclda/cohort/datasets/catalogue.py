"""List the public data sets, as distributed in John A. Ramey's R package datamicroarray (MIT licence)."""

from typing import NamedTuple

ADDRESS = "https://raw.githubusercontent.com/ramhiser/datamicroarray/a95f6f68ed3debf48ee54f198435fa12aa655b16/data"


class PublicFile(NamedTuple):
    file: str
    credit: str  # who collected and labelled it
    sha256: str


PUBLIC = {
    "leukemia": PublicFile(
        "golub.RData", "Golub et al. 1999", "594f5507597fb2352d210c803a88a218fbf6d1f2705372029e5738815216747b"
    ),
    "colon": PublicFile(
        "alon.RData", "Alon et al. 1999", "76ea2ffa6226e29237bbe3f41a68ec42ca9ec3bbdbf3f19613cd254fd5fcc1c7"
    ),
    "lung": PublicFile(
        "gordon.RData", "Gordon et al. 2002", "09173f9c7b7d30bbbeca08b945755a03ad7601f4560bb185d47e3e441fc096f3"
    ),
    "prostate": PublicFile(
        "singh.RData", "Singh et al. 2002", "5197cdae41c6e25b9a59cfda23fd9434c25b7406ed1942c5ca074e140e5c2cff"
    ),
    "lymphoma": PublicFile(
        "shipp.RData", "Shipp et al. 2002", "2f7b5fcb6dd874a67f7b463a5fc17d7e6b2ba69bd30277f8ec953b6b0b681e65"
    ),
    "srbct": PublicFile(
        "khan.RData", "Khan et al. 2001", "06ecda9812126eb72e1a254b07b90aa8eea4cef9639d8511082c1e15bfdee802"
    ),
    "huntington": PublicFile(
        "borovecki.RData", "Borovecki et al. 2005", "717835c9be3fb16b4b2bb0f6e82816fde6c3ad15111bda591651d8e6163c9fff"
    ),
    "christensen": PublicFile(
        "christensen.RData",
        "Christensen et al. 2009",
        "9cdb95961f9529014db156af5cba41c8da0d25e93318ceca69ae696caaacb532",
    ),
    "breast": PublicFile(
        "sorlie.RData", "Sørlie et al. 2001", "bdba4227e67866862c6055528e9520fd7d082e07abf1f97215f3227d80c93ef4"
    ),
    "su": PublicFile("su.RData", "Su et al. 2002", "b265bcdc8019e6216d3f9e700650b8fccc4a71c50b8e0bbf9aae55d9bc7cdcb7"),
}
