"""Problems, procedures, and advice about them."""
