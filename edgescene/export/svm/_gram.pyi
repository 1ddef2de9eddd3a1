from edgescene.core.arrays import Features, Indices

PANEL_WIDTH: int

def add_intersections(rows: Features, panels: Features, out: Features) -> None: ...
def sweep(
    gram: Features,
    classes: Indices,
    costs: Features,
    order: Indices,
    weights: Features,
    margins: Features,
) -> float: ...
