# The rules of `shakedown check`. This file is built into the program as its defaults.
# To change them, copy it or write just the keys that differ, and pass `--rules FILE`
# (SHAKEDOWN_RULES for the job). docs/rules.md explains each key.

# How much worse than its reference a figure must be to fail. One that you write
# is binding. `auto` also allows for a baseline's scatter, and for busy hosts.
tolerance:
  device: auto  # 5%, for what the GPU sets: latency, atomics, memory bandwidth
  host: auto    # 10%, for what the host sets: launches, transfers
  gross: 45%    # under `host: auto`, a loss of speed that fails with no cause to support it
  metrics:      # exceptions by name or glob; the narrowest name counts
    # memory.bandwidth: 3%

peers:
  distance: 5   # the outlier threshold, in standard deviations of the peers (from their MAD);
                # it is widened among few peers
  min_group: 3  # a smaller group is too small to judge
  tail: 50%     # a mean or a 99th percentile this much worse than the peers' warns

# Each GPU against its own limits: how far below the least share that healthy GPUs reach.
hardware:
  level: fail   # the worst that this gives: fail, warn or off
  warn: 8%
  fail: 15%     # it warns where the healthy share is not established

# Each check is fail, warn or off. Data corruption always fails.
health:
  uncorrected_errors: fail  # new during the run
  old_errors: warn          # uncorrectable ones from before the run, with no reset since
  corrected_errors: warn    # new during the run
  corrected_error_storm: fail
  pending_remap: fail       # a memory row or page waits for a reset
  failed_remap: fail
  retired_pages: fail       # at their limit
  remapped_rows: fail       # at their limit
  sram_threshold: fail      # NVIDIA's, for uncorrectable errors in caches and registers
  recovery_action: fail     # the driver asks for a reset, a reboot or a drain
  xid: fail                 # only warns of those after which the GPU can go on
  application_xid: warn
  pcie_width: fail          # narrower under load than the link can be; only warns at half
                            # of it, where no peer has more
  pcie_generation: warn     # slower under load than the link can be
  pcie_replays: warn        # rising during the run
  nvlinks: fail             # fewer up than on its peers
  nvlinks_down: fail        # whatever its peers have; only warns without an NVSwitch
  nvlink_fabric: fail       # the GPU has not joined it, or it is degraded
  power_limit: fail         # below the default; only warns where most peers share the limit
  application_clock: warn   # set under the default
  driver: warn              # unlike its peers'
  vbios: warn               # unlike its peers'
  settings: warn            # ECC mode, highest clocks and others, unlike its peers'
  thermal_slowdown: fail
  hardware_slowdown: fail   # the power brake and its kin
  falling_load: fail
  runs_hot: warn            # 20 C above its peers, all at their power limit
  other_process: warn       # on the GPU while it was measured
  shared_core: warn         # the worker had to wait for its CPU core
  port_down: fail           # a network port, while most of its peers are up
  port_rate: fail           # lower than its peers'
  port_pcie: fail           # its adapter's link is under its peers'; only warns where all are narrow
  port_errors: fail         # fatal counters rose during the run
  port_firmware: warn       # or its adapter; unlike its peers'

# A health check (`run --idle-only`) drains nodes, so there these rules do no worse than this.
# To ask for more, set a rule to `fail` here, or name it under `health` and not here.
health_check:
  hardware: warn
  two_groups: warn
  corrected_error_storm: warn
  retired_pages: warn
  remapped_rows: warn
  sram_threshold: warn
  recovery_action: warn
  nvlinks_down: warn
  nvlink_fabric: warn
  port_errors: warn

thresholds:
  slowdown_warn: 1%         # of the time measured
  slowdown_fail: 5%
  falling_load: 10%         # from the first third of a sustained load to the last; at least 5%
  shared_core: 10%          # of a benchmark that the host's clock times
  corrected_error_storm: 1000  # new in a run, or for each hour of a longer one
  retired_pages: 63
  remapped_rows: 512        # after uncorrectable errors
  application_xids: [13, 31, 43, 45, 68]  # a program can cause these on a healthy GPU

# Absolute limits, such as a contract's figures. One that matches no result makes the verdict
# incomplete, unless it has `optional: true`.
limits:
  # - {name: Clause 4.2, model: "*H100*", metric: memory.bandwidth, params: op=read, min: 2900, unit: GB/s}
  # - {metric: launch.roundtrip, params: kernel=empty, backend: cuda, max: 12, unit: us}

# What was ordered. Without `nodes`, an entry holds for every node of the run.
inventory:
  # - nodes: gpu[001-200]
  #   model: "*H100*"
  #   gpus: 8
  #   ports: 8
  #   facts: {driver: "580.*", ecc_mode: enabled, sm_count: 132}
  #   devices: delivery.csv  # a table with the columns `node` and `serial`

# GPUs that were exchanged, by UUID or serial number. Each slot needs a successor.
replaced:
  # - {device: GPU-f8d2fbdd-aa97-8299-52d0-fb0f196e8fa3, reason: RMA 1187}

# Faults that both sides accept for a time. Data corruption cannot be waived.
waivers:
  # - {nodes: gpu017, rule: pcie_width, reason: x8 riser by design, until: 2027-06-30}
