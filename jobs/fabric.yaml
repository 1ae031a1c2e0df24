# The links alone: between nodes, between a node's GPUs, and to its memory. It needs no GPU, and
# asks only for fabric.* from host memory; the rest is measured where the site has it.
name: fabric
every_backend: false
benchmarks:
  host.bandwidth:
  host.latency:
  peer.bandwidth:
  peer.latency:
  fabric.bandwidth:  # `--set fabric.bandwidth.pairs=all` measures every pair of a rail
  fabric.latency:
  collective.allreduce:  # through the site's NCCL and MPI, where there are several GPUs or nodes
