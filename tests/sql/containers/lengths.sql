-- Array kernels work in blocks, so these arrays have every length from 0 to past two of the largest block.
CREATE TABLE t ENGINE = Memory AS SELECT
    number AS n,
    arrayMap(i -> toInt32(intHash32(n * 100 + i) % 23) - 11, range(n % 70)) AS a,
    arrayMap(i -> toInt32(intHash32(n * 101 + i) % 29) - 11, range(n % 5 = 0 ? 40 : n % 4)) AS b,
    arrayMap(x -> toString(x), a) AS s,
    arrayMap(x -> nullIf(x, 3), a) AS z,
    arrayMap(x -> x / 4, a) AS f,
    toInt8(n % 11) - 5 AS k
FROM numbers(420);
CREATE FUNCTION digest AS x -> sum(cityHash64(n, toString(x)));
SELECT digest(arrayCount(x -> x > 9, a)), digest(arrayExists(x -> x > 10, a)), digest(arrayAll(x -> x > -11, a)) FROM t;
--> 15344732762813712071	4964815092719302450	3686527752499941340
SELECT digest(arrayFirstIndex(x -> x > 10, a)), digest(arrayLastIndex(x -> x > 10, a)), digest(arrayFilter(x -> x > k, a)) FROM t;
--> 9973608055050322657	15105253126141455187	132188628993516327
SELECT digest(arraySplit(x -> x > 5, a)), digest(arrayReverseSplit(x -> x > 5, a)), digest(arrayFill(x -> x > 0, a)), digest(arrayReverseFill(x -> x > 0, a)) FROM t;
--> 13082860972477970442	11238977302036874001	3257294664840547769	7973889044491918142
SELECT digest(arraySort(a)), digest(arrayReverseSort(f)), digest(arraySort(s)), digest(arraySort(x -> (intHash64(x)), a)), digest(arraySort(z)) FROM t;
--> 10779780260010995243	11515895882806476494	10536442760901769645	8736446162830033906	2767886810235188871
SELECT arraySort([nan, 1, -inf, 0, inf, -2.5]), arrayReverseSort([nan, 1, -inf, 0, inf, -2.5]);
--> [-inf,-2.5,0,1,inf,nan]	[inf,1,0,-2.5,-inf,nan]
SELECT digest(arrayDistinct(a)), digest(arrayDistinct(s)), digest(arrayDistinct(z)), digest(arrayUniq(f)), digest(arrayEnumerateUniq(a)), digest(arrayEnumerateDense(s)) FROM t;
--> 2237927240030752088	3405662007173378910	3640458358615541445	2064622780524943219	6103772703530850379	12550516505305085009
SELECT digest(arrayCompact(a)), digest(arrayCompact(z)), digest(arrayRemove(a, k)), digest(arraySort(arrayIntersect(a, b))), digest(arrayExcept(a, b)) FROM t;
--> 17973144270675872641	16673357955400835608	4590850199135140114	1212132466797922401	6938287728827616890
SELECT digest(hasAny(a, b)), digest(hasAll(a, b)), digest(hasAny(a, [11, 12])), digest(hasAll(s, ['1', '2'])), digest(hasAny(z, [4, 5])) FROM t;
--> 8190633786451192885	8148800308709013820	4964815092719302450	16717454242233783802	14527141095348958169
SELECT digest(hasAny(a, b)), digest(hasAll(a, b)), digest(hasSubstr(a, b)) FROM t WHERE length(b) < 4;
--> 49219381777920350	2374437106841059494	7752896100781391673
SELECT digest(a[k]), digest(arrayElementOrNull(a, k)), digest(s[k]), digest(arraySlice(a, k, 1 - k)), digest(arrayReverse(s)), digest(arrayResize(a, k)) FROM t;
--> 12104601836365942201	6276739397301441657	12156012992556176848	2793416038940988365	16891720461799749857	8800956889887082215
SELECT digest(arrayShiftLeft(a, k)), digest(arrayShiftRight(s, k, 'x')), digest(arrayRotateLeft(a, k)), digest(arrayRotateRight(a, k)), digest(arrayConcat(a, b, [k])) FROM t;
--> 14798265951151134885	6893220887487528482	2033592658233154228	12493067910796725000	1736172076545738148
SELECT digest(arraySum(f)), digest(arrayMax(s)), digest(arrayCumSum(a)), digest(arrayCumSumNonNegative(f)), digest(arrayDifference(a)), digest(range(k, n % 70, 2)) FROM t;
--> 11942453293839908772	3947656967019236448	14729005342987047873	5052872058258595502	5216105248459273047	18440765061837593227
SELECT digest(L1Norm(f)), digest(LinfNorm(a)), digest(L2SquaredDistance(f, arrayReverse(f))), digest(L1Distance(f, arrayReverse(f))), digest(LinfDistance(a, arrayReverse(a))), digest(dotProduct(a, a)), digest(dotProduct(f, f)) FROM t;
--> 11866236666105161449	8586124266396990800	13836442277644190700	4283867033408685652	909606598941483134	1745198300379663002	13324976918769764060
SELECT L2Distance(a, b) FROM t;
--> error SIZES_OF_ARRAYS_DONT_MATCH

-- Vectors of every short length, and longer ones, side by side.
SELECT sum(L1Norm(range(number % 20)) * number), sum(dotProduct(range(number % 20), arrayReverse(range(number % 20))) * number) FROM numbers(2000);
--> 114541500	487310100
