// SPDX-License-Identifier: GPL-2.0

//! What can differ from one chip to the next.

listed! {
    /// A kind of hardware block.
    Part {
        /// The ARM11 MPCore's Snoop Control Unit.
        Scu,
        /// The L220 cache controller.
        L220,
        /// The L2C-310 (PL310) cache controller.
        L2c310,
        /// CCI-400 r0.
        Cci400R0,
        /// CCI-400 r1.
        Cci400R1,
        /// CCI-500.
        Cci500,
        /// CCI-550.
        Cci550,
    }
}

impl Part {
    /// Whether this is a cache controller.
    pub fn is_l2c(self) -> bool {
        matches!(self, Self::L220 | Self::L2c310)
    }

    /// Whether this is an interconnect.
    pub fn is_cci(self) -> bool {
        self != Self::Scu && !self.is_l2c()
    }

    /// Whether this is either revision of the CCI-400.
    pub fn is_cci400(self) -> bool {
        matches!(self, Self::Cci400R0 | Self::Cci400R1)
    }

    /// Whether a code is assigned to an event, on the part's latest release.
    ///
    /// A CCI's code is `source << 5 | event`. The CCI-400's cycle counter has none.
    pub fn has_event(self, code: u32) -> bool {
        matches!(
            (self, code >> 5, code & 0x1f),
            (Self::Scu, 0, 0x01..=0x13 | 0x1f)
                | (Self::L220, 0, 0x1..=0x9)
                | (Self::L2c310, 0, 0x1..=0xf)
                | (Self::Cci400R0, 0..=4, 0x00..=0x13)
                | (Self::Cci400R0, 5..=7, 0x14..=0x1a)
                | (Self::Cci400R1, 0..=4, 0x00..=0x14)
                | (Self::Cci400R1, 5..=7, 0x00..=0x11)
                | (Self::Cci500 | Self::Cci550, 0..=6, _)
                | (Self::Cci500, 8..=0xd, 0x00..=0x06)
                | (Self::Cci550, 8..=0xe, 0x00..=0x06)
                | (Self::Cci500 | Self::Cci550, 0xf, 0x00..=0x0f)
        )
    }

    /// The size of its registers, in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Scu => 0x100,
            Self::L220 | Self::L2c310 => 0x1000,
            Self::Cci400R0 | Self::Cci400R1 => 0x1_0000,
            Self::Cci500 | Self::Cci550 => 0x9_0000,
        }
    }
}

listed! {
    /// Something that the chip's maker or its firmware decides.
    Setting {
        /// The number of event counters: 2, 4, 6 or 8 (SCU), or up to 4 or 8 (CCI).
        Counters,
        /// The L2's cache ID, whose part and release decide which events exist.
        CacheId,
        /// The L2's auxiliary control register.
        Aux,
        /// The L2's pending error interrupts, as in its status registers.
        Errors,
        /// The CCI's NIDEN input. At 0, event counters stand still.
        Niden,
        /// The L2's or the CCI's SPNIDEN input. At 0, all traffic is secure and goes uncounted.
        Spniden,
    }
}

listed! {
    /// The table of unconfirmed behaviours.
    ///
    /// Each is off at first, which is the likelier reading. Drivers must cope with either.
    Switch {
        /// An SCU counter stays at its maximum after an overflow, instead of wrapping.
        ScuSaturates,
        /// An SCU line pulses at the overflow, instead of following the flag.
        ScuLinesPulse,
        /// An SCU overflow sets its flag only while its interrupt is enabled.
        ScuFlagNeedsInterrupt,
        /// The SCU's bit that zeroes the counters reads back as written, instead of as 0.
        ScuResetReadsBack,
        /// That bit clears the overflow flags too.
        ScuResetClearsFlags,
        /// The registers of absent SCU counters hold what is written, instead of reading 0.
        ScuAbsentCountersHoldValues,
        /// Unassigned SCU event codes count cycles, instead of nothing.
        ScuUnassignedCodesCount,
        /// An L2 counter takes a write while it has an event source, instead of ignoring it.
        L2TakesLiveWrites,
        /// The L2 interrupts one event after a counter reaches its maximum, instead of at once.
        L2InterruptsOneLate,
        /// The L2 interrupts again for each event that a saturated counter loses.
        L2InterruptRepeats,
        /// While aux bit 27 is clear, the L2's status registers are secure too.
        L2StatusIsSecure,
        /// The L2C-310, like the L220, counts only while aux bit 20 is set.
        L2c310NeedsEventBus,
        /// The L2C-310's events 0xa to 0xf came with r3p0, instead of r1p0.
        L2c310EventsCameWithR3,
        /// The CCI-400's cycle counter drives output 0, instead of output 4.
        CciCyclesOnFirstOutput,
        /// A CCI line pulses at the overflow, instead of following the flag.
        CciLinesPulse,
    }
}

impl Switch {
    /// Whether this changes how `part` behaves.
    pub fn concerns(self, part: Part) -> bool {
        match self {
            Self::ScuSaturates
            | Self::ScuLinesPulse
            | Self::ScuFlagNeedsInterrupt
            | Self::ScuResetReadsBack
            | Self::ScuResetClearsFlags
            | Self::ScuAbsentCountersHoldValues
            | Self::ScuUnassignedCodesCount => part == Part::Scu,
            Self::L2TakesLiveWrites
            | Self::L2InterruptsOneLate
            | Self::L2InterruptRepeats
            | Self::L2StatusIsSecure => part.is_l2c(),
            Self::L2c310NeedsEventBus | Self::L2c310EventsCameWithR3 => part == Part::L2c310,
            Self::CciCyclesOnFirstOutput => part.is_cci400(),
            Self::CciLinesPulse => part.is_cci(),
        }
    }
}
