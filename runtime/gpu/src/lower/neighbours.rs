//! Combines the atomic updates that neighbouring lanes make to one place, so that only the first of them goes to memory.

use super::Lowering;
use super::memory::ScalarPlace;
use crate::code::{AtomicOp, Expr, Node, Scalar, Stmt, Unary};
use einkorn_abi::Memory;

impl Lowering<'_> {
    /// An atomic operation whose result is not used.
    pub(super) fn update(&mut self, op: AtomicOp, place: &ScalarPlace, ty: Scalar, operands: &[Expr]) {
        let is_worthwhile = self.target.shuffles && self.views[place.view].memory == Memory::Global;
        let accumulation =
            self.analysis.accumulations[place.view].filter(|_| is_worthwhile && place.bytes.word().is_some());
        let Some((combined, join)) = accumulation.and_then(|all| Some((all.op, all.op.binary()?))) else {
            return drop(self.atomic(op, place, ty, operands));
        };
        let own = if op == AtomicOp::Sub { self.wrapped(ty, &operands[0].negated()) } else { operands[0].clone() };
        let (total, lane) = (self.variable(&own), self.lane());
        let (mask_type, last_lane) = (self.target.mask_type(), self.target.warp_size - 1);
        let running = self.produce(mask_type, Stmt::RunningLanes);
        let has_lane = |lane: &Expr| ((&running >> (lane & last_lane)) & 1).differs(0);

        // A run is some adjacent lanes with one place. Each lane finds how many follow it in its run.
        let has_earlier = self.held(lane.differs(0) & has_lane(&(&lane - 1)));
        let earlier = self.shuffle_among(
            &running,
            std::slice::from_ref(&place.element),
            &has_earlier.select(&(&lane - 1), &lane),
        );
        let is_follower = self.held(has_earlier & earlier[0].equals(&place.element));
        let followers = self.ballot(&running, &is_follower);
        let ends = self.variable(&((followers >> &lane) >> 1).inverted());
        let following = self.held(Expr::new(Scalar::U32, Node::Unary(Unary::TrailingZeros, ends)));

        let distance = self.variable(&Expr::u32(1));
        self.repeat(|this, done| {
            let has_partner = this.held(distance.at_most(&following));
            let any = this.ballot(&running, &has_partner);
            this.exit_if(any.equals(0), done);
            let from = this.held(has_partner.select(&(&lane + &distance), &lane));
            let later = this.shuffle_among(&running, std::slice::from_ref(&total), &from);
            this.assign(&total, has_partner.select(&this.binary(join, ty, &total, &later[0]), &total));
            this.assign(&distance, &distance * 2);
        });
        self.when(is_follower.inverted(), |this| _ = this.atomic(combined, place, ty, &[total]));
    }

    fn lane(&self) -> Expr {
        if self.target.warps {
            Expr::local_id() & (self.target.warp_size - 1)
        } else {
            Expr::new(Scalar::U32, Node::Lane)
        }
    }

    fn ballot(&mut self, mask: &Expr, condition: &Expr) -> Expr {
        self.produce(self.target.mask_type(), |into| Stmt::Ballot {
            into,
            condition: condition.clone(),
            mask: mask.clone(),
        })
    }
}
