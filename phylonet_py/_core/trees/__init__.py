"""Gene trees and their text."""
