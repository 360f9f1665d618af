"""What components import from Kapitan's input types."""
