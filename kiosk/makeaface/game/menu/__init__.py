"""The staff menu. Each page is a subclass of `MenuScene`, and `navigation` drives them."""
