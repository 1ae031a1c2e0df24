# The acceptance suite: every benchmark but load.pulse. Those of one device run on every back end,
# and links are measured wherever there are any.
# `shakedown list` shows each benchmark's parameters. The keys below are at their defaults.
name: full
mode: concurrent    # a node's GPUs at the same time; `isolated` takes them one after another
backends: [cuda, opencl]
timeout: 60s        # of one measurement
gpu_timing: auto    # device events: on for OpenCL, off for CUDA
precision: 0.2%     # sample until the median is known this well,
sample_time: 100ms  # or for this long
benchmarks:
  launch.roundtrip:
  launch.queued:
  launch.increment:
  launch.enqueue:
  launch.depth:
  launch.duration:
  launch.argument_size:
  launch.graph:
  launch.streams:
  launch.wait:
  latency.global:
  latency.lanes:
  latency.constant:
  latency.shared:
  atomic.histogram:
  atomic.shared:
  atomic.global:
  atomic.latency:
  transfer.bandwidth:
  memory.bandwidth:
  memory.errors:
  compute.gemm:
  load.sustained:
  load.burn:        # draws each GPU's power limit for 4 s; `--set load.burn=off` leaves it out
  compute.errors:
  host.bandwidth:
  host.latency:
  peer.bandwidth:
  peer.latency:
  fabric.bandwidth:
  fabric.latency:
  collective.allreduce:  # through the site's NCCL and MPI, where there are several GPUs or nodes
