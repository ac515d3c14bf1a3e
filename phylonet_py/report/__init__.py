"""Tables, drawings and the HTML page."""
