"""A Mesh of Subnets (Ahmad et al.): a subnet for each attribute, a neuron for each value."""
