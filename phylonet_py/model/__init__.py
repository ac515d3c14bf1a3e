"""Networks, gene trees and taxon maps."""
