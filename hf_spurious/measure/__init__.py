"""One pass a row: decode once, detect, measure. `check` and the `.map` transforms share it."""
