"""The likelihood of whole gene trees."""
