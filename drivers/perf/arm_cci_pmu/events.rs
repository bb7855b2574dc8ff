// SPDX-License-Identifier: GPL-2.0

//! The events of the CCI-400, CCI-500 and CCI-550.
//!
//! The names, misspellings included, are the ABI of the kernel's C driver. That driver is the only
//! source for the CCI-400's master events and later slave events, and for all of the CCI-5xx: their
//! descriptions and units are read from the names.

use arm_uncore::engine::table::{
    Encoding::*,
    Event,
    Field,
    Model,
    Port,
    Section,
    Unit::*, //
};

/// Stands for the CCI-400's cycle counter, which has no event select.
pub(crate) const CYCLES_CODE: u16 = 0xff;

pub(crate) const CCI400_LAST_SLAVE: Port = Port(4);
pub(crate) const CCI5XX_LAST_SLAVE: Port = Port(6);

#[rustfmt::skip]
const CYCLES: &[Event] = &[
    Event::new(CYCLES_CODE, "cycles", Cycles, "Interconnect clock cycles"),
];

#[rustfmt::skip]
const CCI400_SLAVE: &[Event] = &[
    Event::new(0x00, "si_rrq_hs_any", Requests, "Read requests of any kind"),
    Event::new(0x01, "si_rrq_hs_device", Requests, "Read requests to device memory"),
    Event::new(0x02, "si_rrq_hs_normal_or_nonshareable", Requests,
        "Normal or non-shareable read requests"),
    Event::new(0x03, "si_rrq_hs_inner_or_outershareable", Requests,
        "Inner- or outer-shareable read requests"),
    Event::new(0x04, "si_rrq_hs_cache_maintenance", Requests, "Cache maintenance requests"),
    Event::new(0x05, "si_rrq_hs_mem_barrier", Requests, "Memory barriers"),
    Event::new(0x06, "si_rrq_hs_sync_barrier", Requests, "Synchronization barriers"),
    Event::new(0x07, "si_rrq_hs_dvm_msg", Requests, "Distributed virtual memory messages"),
    Event::new(0x08, "si_rrq_hs_dvm_msg_sync", Requests,
        "Distributed virtual memory synchronizations"),
    Event::new(0x09, "si_rrq_stall_tt_full", Cycles,
        "Read request stalled: transaction tracker full"),
    Event::new(0x0a, "si_r_data_last_hs_snoop", Requests,
        "Reads answered by a snoop instead of by memory"),
    Event::new(0x0b, "si_r_data_stall_rvalids_h_rready_l", Cycles,
        "Read data stalled: the requester is not ready"),
    Event::new(0x0c, "si_wrq_hs_any", Requests, "Write requests of any kind"),
    Event::new(0x0d, "si_wrq_hs_device", Requests, "Write requests to device memory"),
    Event::new(0x0e, "si_wrq_hs_normal_or_nonshareable", Requests,
        "Normal or non-shareable write requests"),
    Event::new(0x0f, "si_wrq_hs_inner_or_outershare_wback_wclean", Requests,
        "Shareable WriteBack and WriteClean requests"),
    Event::new(0x10, "si_wrq_hs_write_unique", Requests, "WriteUnique requests"),
    Event::new(0x11, "si_wrq_hs_write_line_unique", Requests, "WriteLineUnique requests"),
    Event::new(0x12, "si_wrq_hs_evict", Requests, "Evict requests"),
    Event::new(0x13, "si_wrq_stall_tt_full", Cycles,
        "Write request stalled: transaction tracker full"),
];

#[rustfmt::skip]
const CCI400_R1_SLAVE: &[Event] = &[
    Event::new(0x14, "si_rrq_stall_slave_id_hazard", Cycles, "Read request stalled: ID hazard"),
];

#[rustfmt::skip]
const CCI400_R0_MASTER: &[Event] = &[
    Event::new(0x14, "mi_retry_speculative_fetch", Requests, "Speculative fetches retried"),
    Event::new(0x15, "mi_rrq_stall_addr_hazard", Cycles, "Read request stalled: address hazard"),
    Event::new(0x16, "mi_rrq_stall_id_hazard", Cycles, "Read request stalled: ID hazard"),
    Event::new(0x17, "mi_rrq_stall_tt_full", Cycles,
        "Read request stalled: transaction tracker full"),
    Event::new(0x18, "mi_rrq_stall_barrier_hazard", Cycles, "Read request stalled: barrier hazard"),
    Event::new(0x19, "mi_wrq_stall_barrier_hazard", Cycles,
        "Write request stalled: barrier hazard"),
    Event::new(0x1a, "mi_wrq_stall_tt_full", Cycles,
        "Write request stalled: transaction tracker full"),
];

#[rustfmt::skip]
const CCI400_R1_MASTER: &[Event] = &[
    Event::new(0x00, "mi_retry_speculative_fetch", Requests, "Speculative fetches retried"),
    Event::new(0x01, "mi_stall_cycle_addr_hazard", Cycles, "Request stalled: address hazard"),
    Event::new(0x02, "mi_rrq_stall_master_id_hazard", Cycles, "Read request stalled: ID hazard"),
    Event::new(0x03, "mi_rrq_stall_hi_prio_rtq_full", Cycles,
        "Read request stalled: high-priority tracker queue full"),
    Event::new(0x04, "mi_rrq_stall_barrier_hazard", Cycles, "Read request stalled: barrier hazard"),
    Event::new(0x05, "mi_wrq_stall_barrier_hazard", Cycles,
        "Write request stalled: barrier hazard"),
    Event::new(0x06, "mi_wrq_stall_wtq_full", Cycles, "Write request stalled: tracker queue full"),
    Event::new(0x07, "mi_rrq_stall_low_prio_rtq_full", Cycles,
        "Read request stalled: low-priority tracker queue full"),
    Event::new(0x08, "mi_rrq_stall_mid_prio_rtq_full", Cycles,
        "Read request stalled: mid-priority tracker queue full"),
    Event::new(0x09, "mi_rrq_stall_qvn_vn0", Cycles, "Read request stalled: QoS virtual network 0"),
    Event::new(0x0a, "mi_rrq_stall_qvn_vn1", Cycles, "Read request stalled: QoS virtual network 1"),
    Event::new(0x0b, "mi_rrq_stall_qvn_vn2", Cycles, "Read request stalled: QoS virtual network 2"),
    Event::new(0x0c, "mi_rrq_stall_qvn_vn3", Cycles, "Read request stalled: QoS virtual network 3"),
    Event::new(0x0d, "mi_wrq_stall_qvn_vn0", Cycles,
        "Write request stalled: QoS virtual network 0"),
    Event::new(0x0e, "mi_wrq_stall_qvn_vn1", Cycles,
        "Write request stalled: QoS virtual network 1"),
    Event::new(0x0f, "mi_wrq_stall_qvn_vn2", Cycles,
        "Write request stalled: QoS virtual network 2"),
    Event::new(0x10, "mi_wrq_stall_qvn_vn3", Cycles,
        "Write request stalled: QoS virtual network 3"),
    Event::new(0x11, "mi_wrq_unique_or_line_unique_addr_hazard", Cycles,
        "WriteUnique or WriteLineUnique stalled: address hazard"),
];

#[rustfmt::skip]
const CCI5XX_SLAVE: &[Event] = &[
    Event::new(0x00, "si_rrq_hs_arvalid", Requests, "Read requests of any kind"),
    Event::new(0x01, "si_rrq_dev", Requests, "Read requests to device memory"),
    Event::new(0x02, "si_rrq_hs_nonshareable", Requests, "Non-shareable read requests"),
    Event::new(0x03, "si_rrq_hs_shareable_non_alloc", Requests,
        "Shareable, non-allocating read requests"),
    Event::new(0x04, "si_rrq_hs_shareable_alloc", Requests, "Shareable, allocating read requests"),
    Event::new(0x05, "si_rrq_hs_invalidate", Requests, "Invalidation requests"),
    Event::new(0x06, "si_rrq_hs_cache_maint", Requests, "Cache maintenance requests"),
    Event::new(0x07, "si_rrq_hs_dvm_msg", Requests, "Distributed virtual memory messages"),
    Event::new(0x08, "si_rrq_hs_rval", Beats, "Read data handshakes"),
    Event::new(0x09, "si_rrq_hs_rlast_snoop", Requests,
        "Reads answered by a snoop instead of by memory"),
    Event::new(0x0a, "si_wrq_hs_awalid", Requests, "Write requests of any kind"),
    Event::new(0x0b, "si_wrq_dev", Requests, "Write requests to device memory"),
    Event::new(0x0c, "si_wrq_non_shareable", Requests, "Non-shareable write requests"),
    Event::new(0x0d, "si_wrq_share_wb", Requests, "Shareable WriteBack requests"),
    Event::new(0x0e, "si_wrq_share_wlu", Requests, "Shareable WriteLineUnique requests"),
    Event::new(0x0f, "si_wrq_share_wunique", Requests, "Shareable WriteUnique requests"),
    Event::new(0x10, "si_wrq_evict", Requests, "Evict requests"),
    Event::new(0x11, "si_wrq_wrevict", Requests, "WriteEvict requests"),
    Event::new(0x12, "si_w_data_beat", Beats, "Write data beats"),
    Event::new(0x13, "si_srq_acvalid", Requests, "Snoop requests of any kind"),
    Event::new(0x14, "si_srq_read", Requests, "Snoop requests to read"),
    Event::new(0x15, "si_srq_clean", Requests, "Snoop requests to clean"),
    Event::new(0x16, "si_srq_data_transfer_low", Requests, "Snoop requests answered without data"),
    Event::new(0x17, "si_rrq_stall_arvalid", Cycles, "Read request stalled"),
    Event::new(0x18, "si_r_data_stall", Cycles, "Read data stalled"),
    Event::new(0x19, "si_wrq_stall", Cycles, "Write request stalled"),
    Event::new(0x1a, "si_w_data_stall", Cycles, "Write data stalled"),
    Event::new(0x1b, "si_w_resp_stall", Cycles, "Write response stalled"),
    Event::new(0x1c, "si_srq_stall", Cycles, "Snoop request stalled"),
    Event::new(0x1d, "si_s_data_stall", Cycles, "Snoop data stalled"),
    Event::new(0x1e, "si_rq_stall_ot_limit", Cycles,
        "Request stalled: limit of outstanding transactions"),
    Event::new(0x1f, "si_r_stall_arbit", Cycles, "Read stalled: arbitration"),
];

#[rustfmt::skip]
const CCI5XX_MASTER: &[Event] = &[
    Event::new(0x00, "mi_r_data_beat_any", Beats, "Read data beats"),
    Event::new(0x01, "mi_w_data_beat_any", Beats, "Write data beats"),
    Event::new(0x02, "mi_rrq_stall", Cycles, "Read request stalled"),
    Event::new(0x03, "mi_r_data_stall", Cycles, "Read data stalled"),
    Event::new(0x04, "mi_wrq_stall", Cycles, "Write request stalled"),
    Event::new(0x05, "mi_w_data_stall", Cycles, "Write data stalled"),
    Event::new(0x06, "mi_w_resp_stall", Cycles, "Write response stalled"),
];

#[rustfmt::skip]
const CCI5XX_GLOBAL: &[Event] = &[
    Event::new(0x00, "cci_snoop_access_filter_bank_0_1", Requests,
        "Accesses to snoop filter banks 0 and 1"),
    Event::new(0x01, "cci_snoop_access_filter_bank_2_3", Requests,
        "Accesses to snoop filter banks 2 and 3"),
    Event::new(0x02, "cci_snoop_access_filter_bank_4_5", Requests,
        "Accesses to snoop filter banks 4 and 5"),
    Event::new(0x03, "cci_snoop_access_filter_bank_6_7", Requests,
        "Accesses to snoop filter banks 6 and 7"),
    Event::new(0x04, "cci_snoop_access_miss_filter_bank_0_1", Requests,
        "Misses in snoop filter banks 0 and 1"),
    Event::new(0x05, "cci_snoop_access_miss_filter_bank_2_3", Requests,
        "Misses in snoop filter banks 2 and 3"),
    Event::new(0x06, "cci_snoop_access_miss_filter_bank_4_5", Requests,
        "Misses in snoop filter banks 4 and 5"),
    Event::new(0x07, "cci_snoop_access_miss_filter_bank_6_7", Requests,
        "Misses in snoop filter banks 6 and 7"),
    Event::new(0x08, "cci_snoop_back_invalidation", Requests,
        "Back-invalidations by the snoop filter"),
    Event::new(0x09, "cci_snoop_stall_alloc_busy", Cycles, "Snoop filter allocation stalled: busy"),
    Event::new(0x0a, "cci_snoop_stall_tt_full", Cycles,
        "Request stalled: transaction tracker full"),
    Event::new(0x0b, "cci_wrq", Requests, "Write requests made by the interconnect"),
    Event::new(0x0c, "cci_snoop_cd_hs", Beats, "Snoop data handshakes"),
    Event::new(0x0d, "cci_rq_stall_addr_hazard", Cycles, "Request stalled: address hazard"),
    Event::new(0x0e, "cci_snoop_rq_stall_tt_full", Cycles,
        "Snoop request stalled: transaction tracker full"),
    Event::new(0x0f, "cci_snoop_rq_tzmp1_prot", Requests,
        "Snoop requests subject to TZMP1 protection"),
];

/// The slave events that each cluster gets ready-made, as `cluster<N>_<name>`.
pub(crate) type ClusterEvents = [Event; 3];

#[rustfmt::skip]
const fn cluster_events(reads: u16, writes: u16, snoop_hits: u16) -> ClusterEvents {
    [
        Event::new(reads, "reads", Requests, "Read requests from the cluster"),
        Event::new(writes, "writes", Requests,
            "Write requests from the cluster, including evicts, which carry no data"),
        Event::new(snoop_hits, "snoop_hits", Requests, "The cluster's reads answered by a snoop"),
    ]
}

pub(crate) static CCI400_CLUSTER: ClusterEvents = cluster_events(0x00, 0x0c, 0x0a);
pub(crate) static CCI5XX_CLUSTER: ClusterEvents = cluster_events(0x00, 0x0a, 0x09);

pub(crate) static CCI400_R0: Model = Model {
    name: "CCI_400",
    alias: Some("cci"),
    identifier: "cci400_r0",
    event: Field::new("event", 0, 4),
    qualifier: Some(Field::new("source", 5, 7)),
    sections: &[
        Section::new(Plain, CYCLES),
        Section::new(AnyPort(Port(0), CCI400_LAST_SLAVE), CCI400_SLAVE),
        Section::new(AnyPort(Port(5), Port(7)), CCI400_R0_MASTER),
    ],
};

pub(crate) static CCI400_R1: Model = Model {
    name: "CCI_400_r1",
    identifier: "cci400_r1",
    sections: &[
        Section::new(Plain, CYCLES),
        Section::new(AnyPort(Port(0), CCI400_LAST_SLAVE), CCI400_SLAVE),
        Section::new(AnyPort(Port(0), CCI400_LAST_SLAVE), CCI400_R1_SLAVE),
        Section::new(AnyPort(Port(5), Port(7)), CCI400_R1_MASTER),
    ],
    ..CCI400_R0
};

pub(crate) static CCI500: Model = Model {
    name: "CCI_500",
    identifier: "cci500",
    qualifier: Some(Field::new("source", 5, 8)),
    sections: &[
        Section::new(AnyPort(Port(0x0), CCI5XX_LAST_SLAVE), CCI5XX_SLAVE),
        Section::new(AnyPort(Port(0x8), Port(0xd)), CCI5XX_MASTER),
        Section::new(OnePort(Port(0xf)), CCI5XX_GLOBAL),
    ],
    ..CCI400_R0
};

pub(crate) static CCI550: Model = Model {
    name: "CCI_550",
    identifier: "cci550",
    sections: &[
        Section::new(AnyPort(Port(0x0), CCI5XX_LAST_SLAVE), CCI5XX_SLAVE),
        Section::new(AnyPort(Port(0x8), Port(0xe)), CCI5XX_MASTER),
        Section::new(OnePort(Port(0xf)), CCI5XX_GLOBAL),
    ],
    ..CCI500
};
