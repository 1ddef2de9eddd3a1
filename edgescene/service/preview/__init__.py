"""`--preview`: the page that shows and teaches each camera, with health and metrics."""
