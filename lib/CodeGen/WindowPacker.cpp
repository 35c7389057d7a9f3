//===- WindowPacker.cpp - Gathers a block of a convolution's operand ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/WindowPacker.h"

using namespace llvm;
using namespace weft;

static constexpr int64_t PanelsOfRows = 16, MostColumns = 1024;

ConvolutionPlan::ConvolutionPlan(const Tasklet &T, const Convolution &C)
    : Box(boundingBox(T.Domain)) {
  if (!C.Inside.is_null())
    IsInside = toAstExpr(bindIterators(C.Inside, T.depth()).params());
}

Axis::Axis(Emitter &E, const Tasklet &T, const ConvolutionPlan &Plan,
           ArrayRef<unsigned> Dims, bool IsOrdered)
    : Dims(Dims), Box(E,
                      to_vector(map_range(
                          Dims, [&](unsigned Dim) { return Plan.Box[Dim]; })),
                      {}),
      Size(Box.size(E)) {
  for (unsigned Dim : Dims)
    Falling |= unsigned(IsOrdered && T.Loops[Dim]->Direction < 0) << Dim;
}

Values Axis::at(Emitter &E, Value *Number, Values Iterators) const {
  Values Point;
  Box.decode(E, Number, Point);
  for (auto [Dim, V, First, Extent] :
       zip_equal(Dims, Point, Box.Firsts, Box.Extents))
    Iterators[Dim] =
        Falling >> Dim & 1
            ? E.subtract(E.add(E.multiply(First, 2), E.add(Extent, -1)), V)
            : V;
  return Iterators;
}

/// A truth value takes a byte.
Value *Table::load(Emitter &E, Value *Index, unsigned Width) const {
  Type *Stored = Ty->isIntegerTy(1) ? E.B.getInt8Ty() : Ty;
  LoadInst *Load = E.B.CreateAlignedLoad(
      Width > 1 ? FixedVectorType::get(Stored, Width) : Stored,
      address(E, Index), Align(1));
  E.tagAccess(*Load, nullptr);
  return Stored == Ty ? Load : E.B.CreateIsNeg(Load);
}

void Table::store(Emitter &E, Value *Index, Value *V) const {
  if (Ty->isIntegerTy(1))
    V = E.B.CreateSExt(V, V->getType()->getWithNewBitWidth(8));
  E.tagAccess(*E.B.CreateAlignedStore(V, address(E, Index), Align(1)), nullptr);
}

int64_t WindowPacker::capacity(const Contraction &C, bool IsColumns) {
  return IsColumns ? alignTo(MostColumns, C.tileColumns())
                   : PanelsOfRows * C.TileRows;
}

static int64_t packedElements(const Contraction &C, bool IsColumns) {
  return C.BlockDepth *
         (IsColumns ? C.BlockColumns : WindowPacker::capacity(C, false));
}

int64_t WindowPacker::scratchBytes(const Contraction &C, bool IsColumns) {
  const Convolution::Side &Side =
      IsColumns ? C.Windows->Columns : C.Windows->Rows;
  // No table has entries of more than eight bytes, and each starts on a line.
  constexpr int64_t OtherTables = 10;
  return (int64_t(Side.Dims.size()) + OtherTables) *
             (8 * capacity(C, IsColumns) + 64) +
         packedElements(C, IsColumns) *
             (Side.Operand->Ty->getScalarSizeInBits() / 8 + 1);
}

WindowPacker::WindowPacker(Context &Shared, bool IsColumns, Allocator Allocate)
    : Shared(Shared), E(Shared.E), B(E.B), T(*Shared.Node.Task),
      Windows(*Shared.Node.Product.Windows),
      Side(IsColumns ? Windows.Columns : Windows.Rows),
      Own(IsColumns ? Shared.Columns : Shared.Rows), IsColumns(IsColumns),
      HasPresence(E.stackSlot(B.getInt1Ty())) {
  const Contraction &C = Shared.Node.Product;
  PanelWidth = IsColumns ? C.tileColumns() : C.TileRows;
  Lanes = IsColumns ? C.Lanes : 1;
  for (size_t Left = Side.Dims.size(); Left > 0; --Left)
    Iterators.push_back(Allocate(B.getInt64Ty(), capacity(C, IsColumns)));
  for (Table *Numbers : {&Inputs, &Outputs, &SafeInputs})
    *Numbers = Allocate(B.getInt64Ty(), capacity(C, IsColumns));
  for (Table *Flags : {&HasDenseOutputs, &HasDenseInputs, &HasOutputs,
                       &IsPadded, &HasTerms, &Reads})
    *Flags = Allocate(B.getInt1Ty(), capacity(C, IsColumns));
  Packed = Allocate(Side.Operand->Ty, packedElements(C, IsColumns));
  Present = Allocate(B.getInt1Ty(), packedElements(C, IsColumns));
}

Value *WindowPacker::isConsecutive(const Table &Offsets, Value *First,
                                   unsigned Width, int64_t Bytes) {
  Value *All = Offsets.load(E, First, Width);
  Value *Ramp = B.CreateMul(B.CreateStepVector(All->getType()),
                            ConstantInt::get(All->getType(), Bytes));
  return B.CreateAndReduce(
      B.CreateICmpEQ(B.CreateSub(All, Ramp),
                     B.CreateVectorSplat(Width, Offsets.load(E, First))));
}

void WindowPacker::select(Span Numbers) {
  Count = E.subtract(Numbers.End, Numbers.Begin);
  Padded = E.multiply(E.divideUp(Count, E.constant(PanelWidth)), PanelWidth);
  const Memlet &Input = *Side.Read->Source;

  // Counting on saves a division for each element.
  Values Start = Own.at(E, Numbers.Begin, Shared.Origin), Counters;
  for (unsigned Dim : Own.Dims)
    B.CreateStore(Start[Dim],
                  Counters.emplace_back(E.stackSlot(B.getInt64Ty())));
  E.forRange(E.constant(0), Padded, 1, [&](Value *Element) {
    Site At{Shared.Origin, 1, {}, 0};
    Value *Carry = B.CreateICmpSLT(E.add(Element, 1), Count);
    for (size_t N : reverse(seq(Counters.size()))) {
      Value *Now = At.Iterators[Own.Dims[N]] =
          B.CreateLoad(B.getInt64Ty(), Counters[N]);
      Iterators[N].store(E, Element, Now);
      Value *Next = E.add(Now, B.CreateZExt(Carry, B.getInt64Ty()));
      Carry =
          B.CreateICmpEQ(Next, E.add(Own.Box.Firsts[N], Own.Box.Extents[N]));
      B.CreateStore(B.CreateSelect(Carry, Own.Box.Firsts[N], Next),
                    Counters[N]);
    }
    for (auto [M, Offsets] :
         {std::pair(&Input, &Inputs), {&T.write(), &Outputs}}) {
      Value *Origin = Shared.Tasklets.address(*M, {Shared.Origin, 1, {}, 0});
      Offsets->store(E, Element,
                     B.CreatePtrDiff(B.getInt8Ty(),
                                     Shared.Tasklets.address(*M, At), Origin));
    }
    if (Side.SkipsTerms)
      HasOutputs.store(E, Element, hasTermAlong(Shared.Taps, At.Iterators));
  });
  if (!IsColumns)
    return;
  E.forRange(E.constant(0), Padded, Lanes, [&](Value *First) {
    HasDenseInputs.store(
        E, First,
        isConsecutive(Inputs, First, Lanes, Input.Data->ElementBytes));
  });
  E.forRange(E.constant(0), Padded, PanelWidth, [&](Value *First) {
    HasDenseOutputs.store(E, First,
                          isConsecutive(Outputs, First, PanelWidth,
                                        T.write().Data->ElementBytes));
  });
}

Values WindowPacker::iteratorsOf(Value *Element, Values Others) {
  for (auto [Dim, Numbers] : zip_equal(Own.Dims, Iterators))
    Others[Dim] = Numbers.load(E, Element);
  return Others;
}

/// Columns are stored by panel and then by term; rows one after another.
Value *WindowPacker::indexOf(Value *Element, Value *Term) {
  Value *Depth = E.subtract(Shared.Block.End, Shared.Block.Begin);
  return E.add(E.multiply(Element, Depth),
               E.multiply(Term, IsColumns ? PanelWidth : 1));
}

void WindowPacker::forEachRun(function_ref<void(const Run &)> Each) {
  const Axis &Terms = Shared.Terms;
  Span Block = Shared.Block;
  Value *Length = E.constant(1), *Step = E.constant(1);
  for (auto [Dim, Extent] : zip_equal(Terms.Dims, Terms.Box.Extents)) {
    if (Dim == Windows.RunDim)
      Length = Extent;
    else if (Windows.RunDim && Dim > *Windows.RunDim)
      Step = E.multiply(Step, Extent);
  }

  Value *Period = E.multiply(Length, Step);
  Value *Start = E.multiply(B.CreateUDiv(Block.Begin, Period), Period);
  E.forRange(Start, Block.End, Period, LoopHint::Final, [&](Value *Outer) {
    Value *Begin = E.max(Outer, Block.Begin),
          *End = E.min(E.add(Outer, Period), Block.End);
    E.forRange(Begin, E.min(E.add(Begin, Step), End), 1, [&](Value *First) {
      Each({Terms.at(E, First, Shared.Origin), E.subtract(First, Block.Begin),
            Step, E.divideUp(E.subtract(End, First), Step)});
    });
  });
}

Value *WindowPacker::hasTerm(const Values &Point) {
  TaskletEmitter::Known Done;
  Value *Mask = T.Mask
                    ? Shared.Tasklets.evaluate(*T.Mask, {Point, 1, {}, 0}, Done)
                    : B.getTrue();
  return B.CreateLogicalAnd(E.test(Shared.Plan.IsInside, Point), Mask);
}

Value *WindowPacker::hasTermAlong(const Axis &Free, const Values &Point) {
  Values Middle = Point;
  for (auto [Dim, First, Extent] :
       zip_equal(Free.Dims, Free.Box.Firsts, Free.Box.Extents))
    Middle[Dim] = E.add(First, B.CreateLShr(Extent, 1));
  Value *Found = E.stackSlot(B.getInt1Ty()), *AtMiddle = hasTerm(Middle);
  B.CreateStore(AtMiddle, Found);
  E.ifRarely(B.CreateNot(AtMiddle), [&] {
    E.forRange(E.constant(0), Free.Size, 1, [&](Value *Number) {
      E.ifThen(hasTerm(Free.at(E, Number, Point)),
               [&] { B.CreateStore(B.getTrue(), Found); });
    });
  });
  return B.CreateLoad(B.getInt1Ty(), Found);
}

/// Whether any element of the other side has these terms. If none has, the
/// loops never read this side's operands for them, which need not exist.
Value *WindowPacker::isUsed(const Run &Terms) {
  return Windows.skipsTerms()
             ? hasTermAlong(IsColumns ? Shared.Rows : Shared.Columns,
                            Terms.Iterators)
             : B.getTrue();
}

/// Fills the tables for the run. Returns whether anything is to be read.
Value *WindowPacker::classify(const Run &Terms) {
  Value *IsUsed = Side.SkipsTerms ? nullptr : isUsed(Terms);
  if (!Side.hasConditions())
    return IsUsed;
  Value *Highest = E.stackSlot(B.getInt64Ty()), *None = E.constant(INT64_MIN);
  B.CreateStore(None, Highest);
  auto ForElements = [&](function_ref<void(Value *)> Each) {
    E.forRange(E.constant(0), Padded, E.constant(1), LoopHint::Independent,
               Each);
  };
  ForElements([&](Value *Element) {
    Site At{iteratorsOf(Element, Terms.Iterators), 1, {}, 0};
    Value *Has = IsUsed ? IsUsed : hasTerm(At.Iterators), *IsRead = Has;
    TaskletEmitter::Known Done;
    if (Side.guard())
      IsRead = B.CreateLogicalAnd(
          Has, Shared.Tasklets.evaluate(*Side.guard(), At, Done));
    HasTerms.store(E, Element, Has);
    Reads.store(E, Element, IsRead);
    IsPadded.store(E, Element,
                   B.CreateOr(IsPadded.load(E, Element), B.CreateNot(Has)));
    B.CreateStore(E.max(B.CreateLoad(B.getInt64Ty(), Highest),
                        B.CreateSelect(IsRead, Inputs.load(E, Element), None)),
                  Highest);
  });
  Value *Safe = B.CreateLoad(B.getInt64Ty(), Highest);
  ForElements([&](Value *Element) {
    SafeInputs.store(
        E, Element,
        B.CreateSelect(Reads.load(E, Element), Inputs.load(E, Element), Safe));
  });
  return B.CreateICmpNE(Safe, None);
}

Value *WindowPacker::loadVector(Value *Source, Value *Element) {
  const Memlet &Input = *Side.Read->Source;
  auto Tagged = [&](Instruction *Load) {
    E.tagAccess(*Load, Input.Data);
    return Load;
  };
  auto LoadLane = [&](unsigned Lane) {
    Value *Offset = (Side.hasConditions() ? SafeInputs : Inputs)
                        .load(E, E.add(Element, Lane));
    return Tagged(
        B.CreateAlignedLoad(Input.Ty, E.byteOffset(Source, Offset), Align(1)));
  };
  if (Lanes == 1)
    return LoadLane(0);

  Type *Vector = FixedVectorType::get(Input.Ty, Lanes);
  Value *Result = E.stackSlot(Vector),
        *IsDense = HasDenseInputs.load(E, Element);
  Value *Mask = Side.hasConditions() ? Reads.load(E, Element, Lanes) : nullptr;
  if (Mask && !(Windows.HasMaskedLoads && Input.Data->ElementBytes >= 4))
    IsDense =
        B.CreateAnd(IsDense, B.CreateAndReduce(std::exchange(Mask, nullptr)));
  E.ifThen(
      IsDense,
      [&] {
        Value *First = E.byteOffset(Source, Inputs.load(E, Element));
        B.CreateStore(
            Mask ? Tagged(B.CreateMaskedLoad(Vector, First, Align(1), Mask))
                 : Tagged(B.CreateAlignedLoad(Vector, First, Align(1))),
            Result);
      },
      [&] {
        Value *All = PoisonValue::get(Vector);
        for (unsigned Lane : seq(Lanes))
          All = B.CreateInsertElement(All, LoadLane(Lane), Lane);
        B.CreateStore(All, Result);
      });
  return B.CreateLoad(Vector, Result);
}

/// A term that is skipped gets a zero.
Value *WindowPacker::operandFrom(Value *Read, Value *Element) {
  TaskletEmitter::Known Done;
  Done[Side.Read] = Read;
  if (Side.guard())
    Done[Side.guard()] = Reads.load(E, Element, Lanes);
  Value *Operand =
      Shared.Tasklets.evaluate(*Side.Operand, {{}, Lanes, {}, 0}, Done);
  return Side.hasConditions() && Windows.skipsTerms()
             ? B.CreateSelect(HasTerms.load(E, Element, Lanes), Operand,
                              Constant::getNullValue(Operand->getType()))
             : Operand;
}

/// Both orders read the source from one end to the other.
void WindowPacker::fill(const Table &Block, const Run &Terms, Loader Load) {
  auto TermAt = [&](Value *Step) {
    return E.add(Terms.First, E.multiply(Step, Terms.Step));
  };
  if (!IsColumns) {
    E.forRange(E.constant(0), Padded, 1, [&](Value *Row) {
      E.forRange(E.constant(0), Terms.Count, E.constant(1),
                 LoopHint::Independent, [&](Value *Step) {
                   Block.store(E, indexOf(Row, TermAt(Step)), Load(Row, Step));
                 });
    });
    return;
  }
  E.forRange(E.constant(0), Terms.Count, 1, [&](Value *Step) {
    E.forRange(E.constant(0), Padded, PanelWidth, [&](Value *Panel) {
      for (unsigned Across = 0; Across < PanelWidth; Across += Lanes)
        Block.store(E, E.add(indexOf(Panel, TermAt(Step)), Across),
                    Load(E.add(Panel, Across), Step));
    });
  });
}

void WindowPacker::pack() {
  const Memlet &Input = *Side.Read->Source;
  B.CreateStore(B.getFalse(), HasPresence);
  if (Side.hasConditions())
    B.CreateMemSet(IsPadded.Start, B.getInt8(0), Padded, Align(1));
  forEachRun([&](const Run &Terms) {
    Value *Source = Shared.Tasklets.address(Input, {Terms.Iterators, 1, {}, 0});
    Polynomial Stride;
    if (std::optional<unsigned> Dim = Windows.RunDim)
      Stride = Input.Offset.coefficient({Symbol::Iterator, *Dim}) *
               (int64_t(Input.Data->ElementBytes) * T.Loops[*Dim]->Direction);
    E.ifThen(
        classify(Terms),
        [&] {
          fill(Packed, Terms, [&](Value *Element, Value *Step) {
            return operandFrom(
                loadVector(
                    E.byteOffset(Source, E.multiply(Step, E.evaluate(Stride))),
                    Element),
                Element);
          });
        },
        [&] {
          fill(Packed, Terms, [&](Value *Element, Value *) {
            return operandFrom(
                Shared.Tasklets.widen(Constant::getNullValue(Input.Ty), Lanes),
                Element);
          });
        });
  });
}

void WindowPacker::packPresence() {
  E.ifThen(B.CreateNot(B.CreateLoad(B.getInt1Ty(), HasPresence)), [&] {
    B.CreateStore(B.getTrue(), HasPresence);
    forEachRun([&](const Run &Terms) {
      E.forRange(E.constant(0), Padded, 1, [&](Value *Element) {
        HasTerms.store(E, Element,
                       hasTerm(iteratorsOf(Element, Terms.Iterators)));
      });
      fill(Present, Terms, [&](Value *Element, Value *) {
        return HasTerms.load(E, Element, Lanes);
      });
    });
  });
}

Value *WindowPacker::findInPlace() {
  const Memlet &Input = *Side.Read->Source;
  Constant *None = ConstantPointerNull::get(B.getPtrTy());
  if (Side.Operand != Side.Read || Side.hasConditions() || Shared.Terms.Falling)
    return None;
  Value *Fits = B.getTrue(), *Pitch = E.constant(1);
  for (auto [Dim, Extent] :
       reverse(zip_equal(Shared.Terms.Dims, Shared.Terms.Box.Extents))) {
    Value *Follows = B.CreateICmpEQ(
        E.evaluate(Input.Offset.coefficient({Symbol::Iterator, Dim})), Pitch);
    Fits = B.CreateAnd(
        B.CreateOr(Follows, B.CreateICmpEQ(Extent, E.constant(1))), Fits);
    Pitch = E.multiply(Pitch, Extent);
  }
  Value *Result = E.stackSlot(B.getPtrTy());
  Value *First = Shared.Tasklets.address(
      Input, {Shared.Terms.at(E, Shared.Block.Begin, Shared.Origin), 1, {}, 0});
  B.CreateStore(B.CreateSelect(Fits, First, None), Result);
  if (Windows.skipsTerms())
    forEachRun([&](const Run &Terms) {
      E.ifRarely(B.CreateNot(isUsed(Terms)),
                 [&] { B.CreateStore(None, Result); });
    });
  return B.CreateLoad(B.getPtrTy(), Result);
}
