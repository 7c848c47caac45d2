"""Reading a cube from six photographs, one a face, with no set-up."""
