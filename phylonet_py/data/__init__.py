"""From gene trees to loci: species, roots, weak edges, and extra lineages on trees."""
